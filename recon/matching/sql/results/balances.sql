-- Both balances of each bridge. An opening item or a converted line may bring a currency of its
-- own.
SELECT
    gateway, currency, coalesce(ledger_balance, 0) AS ledger_balance,
    coalesce(gateway_balance, 0) AS gateway_balance
FROM closing_balances
FULL JOIN (SELECT DISTINCT gateway, currency FROM bridge_sums) USING (gateway, currency)
ORDER BY gateway, currency
