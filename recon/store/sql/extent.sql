-- How many rows has this file, and what stretch of time do they cover? One row.
SELECT
    count(*) AS count,
    coalesce(epoch_us(min(COLUMNS(lambda name: name = getvariable('time_column')))), 0) AS first_us,
    coalesce(epoch_us(max(COLUMNS(lambda name: name = getvariable('time_column')))), 0) AS last_us
FROM described
