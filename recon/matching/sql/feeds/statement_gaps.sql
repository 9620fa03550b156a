-- Where is a statement missing? Its neighbours' balances do not meet. One row a gap.
-- A statement that overlaps another was checked against the book's lines when it came in.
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
)
