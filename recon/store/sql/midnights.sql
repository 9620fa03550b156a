-- When does each day of a stretch of time begin, in the book's zone? One row.
WITH ends AS (
    SELECT
        day_of(make_timestamptz(getvariable('first_us')::BIGINT)) AS first_day,
        day_of(make_timestamptz(getvariable('last_us')::BIGINT)) AS last_day
)

SELECT
    first_day - DATE '1970-01-01' AS first,
    list_transform(
        range(1, last_day - first_day + 1), lambda n: epoch_us(midnight_of(first_day + n::INTEGER))
    ) AS midnights_us
FROM ends
