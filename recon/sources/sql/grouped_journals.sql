-- Which journal is each leg of, in a report sorted by account? One row a leg.
-- Legs that agree on the shared columns are one journal if they balance. Where they only mirror
-- each other, as two deposits of one day do, each pair is one.
WITH counted AS (
    SELECT
        *,
        sum(amount) OVER (PARTITION BY shared, currency) AS imbalance,
        sum(amount) OVER (PARTITION BY shared, currency, abs(amount)) AS unmirrored,
        row_number() OVER (PARTITION BY shared, currency, amount ORDER BY source_row) AS turn
    FROM cells
)

SELECT * EXCLUDE (imbalance, unmirrored, turn) REPLACE (
    CASE
        WHEN imbalance <> 0 THEN NULL
        WHEN bool_and(unmirrored = 0 AND external_ref IS NULL) OVER (PARTITION BY shared, currency)
            THEN concat_ws('/', shared, currency, abs(amount), turn)
        ELSE shared
    END AS journal
)
FROM counted
