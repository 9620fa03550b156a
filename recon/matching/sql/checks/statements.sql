-- Which days do the bank's statements cover? One row an account and currency.
CREATE TABLE bank_reach AS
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
GROUP BY ALL;

-- Where is a statement missing? Its neighbours' balances do not meet. One row a gap.
-- A statement that overlaps another was checked against the book's lines when it came in.
CREATE TABLE statement_gaps AS
WITH bank AS (
    SELECT DISTINCT * EXCLUDE (has_ended)
    FROM statements
    WHERE gateway IS NULL AND first_day <= getvariable('today')
),

chained AS (
    SELECT
        *,
        max(last_day) OVER earlier AS covered_to,
        arg_max_null(closing, (last_day, first_day)) OVER earlier AS closed_at
    FROM bank
    WINDOW earlier AS (
        PARTITION BY account, currency ORDER BY first_day, last_day, opening
        ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
    )
)

SELECT account, currency, covered_to AS first_day, chained.first_day AS last_day, closed_at, opening
FROM chained
WHERE chained.first_day > covered_to AND opening <> closed_at + (
    SELECT coalesce(sum(amount), 0)
    FROM bank_rows AS line
    WHERE line.account IS NOT DISTINCT FROM chained.account AND line.currency = chained.currency
        AND booked_on > covered_to AND booked_on < chained.first_day
) AND NOT EXISTS (
    FROM bank
    WHERE bank.account IS NOT DISTINCT FROM chained.account AND bank.currency = chained.currency
        AND bank.last_day BETWEEN covered_to AND chained.first_day
        AND bank.closing = chained.opening
);
