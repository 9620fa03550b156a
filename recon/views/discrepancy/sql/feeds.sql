-- How far does each side's data reach? One row a gateway.
SELECT gateway, ledger_reach, gateway_reach
FROM feeds
ORDER BY gateway
