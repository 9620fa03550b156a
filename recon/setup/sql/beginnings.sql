-- How do a gateway's lines and its clearing account begin? One row.
WITH own AS (
    SELECT currency, amount, occurred_at FROM legs WHERE account = getvariable('account')
),

first_line AS (SELECT min(day) AS day FROM line_sums),

-- Each day's closing balance in the first month, had the account begun at nothing.
balances AS (
    SELECT currency, day, sum(sum(amount)) OVER (PARTITION BY currency ORDER BY day) AS balance
    FROM (
        SELECT *, rough_day(occurred_at) AS day FROM own
        WHERE occurred_at < getvariable('ledger_from') + INTERVAL 31 DAY
    )
    GROUP BY currency, day
)

SELECT
    (FROM first_line) AS first_line,
    (SELECT list(DISTINCT currency ORDER BY currency) FROM line_sums) AS currencies,
    (
        SELECT count(*) FROM own
        WHERE occurred_at < (SELECT midnight_of(day - slack()) FROM first_line)
    ) AS early_entries,
    (
        SELECT coalesce(sum(lines), 0) FROM line_sums
        WHERE day < day_of(getvariable('ledger_from')) - slack()
    ) AS early_lines,
    (
        SELECT list(DISTINCT currency ORDER BY currency)
        FROM balances
        -- Refunds and fees can overdraw a gateway that did begin at nothing.
        WHERE -balance > (
            SELECT coalesce(sum(greatest(fees, 0) - least(gross, 0)), 0)
            FROM line_sums AS line
            WHERE kind <> 'payout' AND line.currency = balances.currency
                AND line.day <= balances.day + slack()
        )
    ) AS overdrawn
