-- Which breaks matter most? One row a break. Currencies cannot be compared, so they take turns.
WITH ranked AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY currency ORDER BY abs(difference::HUGEINT) DESC, break_id)
            AS place
    FROM breaks
    ORDER BY place, currency
    LIMIT $rows
)

SELECT bucket, gateway, external_ref, currency, difference, age_days, explanation, remedy
FROM ranked
ORDER BY count(*) OVER (PARTITION BY currency) DESC, currency, place
