-- Which days do the bank's statements cover? One row an account and currency.
WITH bank_days AS (
    SELECT {account: account, currency: currency} AS feed, booked_on AS day, count(*) AS rows
    FROM bank_rows
    WHERE booked_on <= getvariable('today')
    GROUP BY ALL
)

SELECT
    account, currency, min(first_day) AS first_day,
    greatest(max(last_day), getvariable('bank_through')::DATE) AS last_day
FROM (
    -- With no closing balance, a statement's last day is only that of its newest row.
    SELECT
        account, currency, first_day,
        CASE WHEN has_ended AND closing IS NOT NULL THEN last_day END AS last_day
    FROM statements
    WHERE gateway IS NULL
    UNION ALL
    SELECT feed.account, feed.currency, day, reach
    FROM reach_of(bank_days)
    JOIN bank_days USING (feed)
)
GROUP BY ALL
