-- How is each time spelled in ISO 8601? One row for each different spelling. The clock stays as
-- it was written, and a named zone becomes its offset at that moment.
CREATE OR REPLACE TEMP TABLE read_iso AS
WITH days AS (SELECT unnest($days::VARCHAR[]) AS day, unnest($iso_days::VARCHAR[]) AS iso_day),

zones AS (SELECT unnest($zones::VARCHAR[]) AS zone, unnest($meanings::VARCHAR[]) AS meaning),

walls AS (
    SELECT spelled, meaning, concat_ws(' ', iso_day, clock) AS wall
    FROM read_times
    JOIN days USING (day)
    LEFT JOIN zones USING (zone)
),

offsets AS (
    SELECT
        *,
        CASE
            WHEN TRY_CAST(meaning AS INTEGER) IS NULL THEN (
                epoch_us(TRY_CAST(wall AS TIMESTAMP))
                - epoch_us(timezone(meaning, TRY_CAST(wall AS TIMESTAMP)))
            ) // 60000000
            ELSE meaning::INTEGER
        END AS minutes
    FROM walls
)

SELECT
    spelled,
    concat(wall, printf(
        '%s%02d:%02d',
        CASE WHEN minutes < 0 THEN '-' ELSE '+' END, abs(minutes) // 60, abs(minutes) % 60
    )) AS iso
FROM offsets
