-- Which of the ledger's halves is which of the gateway's? One row a pair.
--
-- Those that the rules have judged together; then conversions that agree in every amount, on the
-- same day or any; then single amounts, under the same reference or any.
WITH unpaired AS (
    SELECT *, list((currency, gross) ORDER BY currency, gross) OVER whole::VARCHAR AS amounts
    FROM conversion_halves
    WHERE bucket = 'conversion'
    WINDOW whole AS (PARTITION BY gateway, event)
),

of_a_day AS (SELECT *, amounts || day AS lot FROM unpaired),
by_day AS MATERIALIZED (FROM equal_halves(of_a_day)),

of_any_day AS (
    SELECT * REPLACE (amounts AS lot)
    FROM of_a_day
    WHERE no NOT IN (SELECT unnest([ledger_no, line_no]) FROM by_day)
),
by_amounts AS MATERIALIZED (FROM equal_halves(of_any_day)),

of_a_reference AS (
    SELECT * REPLACE (ref AS lot)
    FROM of_any_day
    WHERE no NOT IN (SELECT unnest([ledger_no, line_no]) FROM by_amounts)
),
by_reference AS MATERIALIZED (FROM equal_halves(of_a_reference)),

-- One amount in common with a sale says little: the ledger may convert several at once.
rest AS (
    SELECT * REPLACE ('' AS lot)
    FROM of_a_reference
    WHERE no NOT IN (SELECT unnest([ledger_no, line_no]) FROM by_reference) AND NOT is_optional
)

SELECT entry.no AS ledger_no, min(line.no) AS line_no
FROM (FROM converting_items WHERE side = 'ledger' AND bucket <> 'conversion') AS entry
JOIN (FROM converting_items WHERE side = 'gateway') AS line USING (together)
GROUP BY ALL
UNION ALL
FROM by_day
UNION ALL
FROM by_amounts
UNION ALL
FROM by_reference
UNION ALL
FROM equal_halves(rest)
