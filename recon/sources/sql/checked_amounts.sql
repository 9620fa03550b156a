-- Is each stated leg or bank line fit to keep? One row each, with its problem if it has one.
SELECT * REPLACE (
    TRY_CAST(amount AS BIGINT) AS amount,
    CASE
        WHEN problem IS NOT NULL THEN problem
        WHEN amount IS NULL THEN 'it has no amount. Fill it in, or remove the row.'
        WHEN amount NOT BETWEEN -9223372036854775807 AND 9223372036854775807
            THEN 'the amount ' || amount
                || ' does not fit in 64 bits of minor units. Check its unit.'
    END AS problem
)
FROM stated
