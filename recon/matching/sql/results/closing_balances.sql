-- Both balances of each bridge. An opening item or a converted line may bring a currency of its
-- own.
SELECT
    gateway, currency, coalesce(ledger_balance, 0)::BIGINT AS ledger_balance,
    coalesce(gateway_balance, 0)::BIGINT AS gateway_balance
FROM balances
FULL JOIN (SELECT DISTINCT gateway, currency FROM bridge_sums) USING (gateway, currency)
