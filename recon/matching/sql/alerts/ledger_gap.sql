-- Does the latest report open with the balance that the book's earlier entries lead to? One row a
-- clearing account and currency where it does not.
SELECT account, stated.currency, first_day, opening, ledger_balance - (
    SELECT coalesce(sum(ledger), 0) FROM daily_nets AS daily
    WHERE daily.gateway = name AND daily.currency = stated.currency AND day >= first_day
) AS held
FROM latest_openings AS stated
JOIN gateways ON account = clearing_account
JOIN balances ON balances.gateway = name AND balances.currency = stated.currency
WHERE first_day BETWEEN getvariable('start') AND getvariable('today') AND held <> opening
ORDER BY account, stated.currency
