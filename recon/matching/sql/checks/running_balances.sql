-- The gateway's balance at the end of each day that something moved.
SELECT
    gateway, currency, day,
    running_from + sum(net) OVER (PARTITION BY gateway, currency ORDER BY day) AS balance
FROM daily_nets JOIN balances USING (gateway, currency)
