-- Which balances did the gateways report? One row a balance.
SELECT gateway_name(gateway), day, amount + error, currency
FROM balances
ORDER BY ALL
