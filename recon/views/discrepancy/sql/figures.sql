-- The counts at the head of the report. One row.
SELECT
    count(*) FILTER (status <> 'pending') AS payouts,
    count(*) FILTER (status = 'proven') AS proven,
    count(*) FILTER (status IN ('implied', 'covered', 'opening')) AS unprovable,
    (SELECT count(*) FROM open_cases JOIN known_buckets USING (bucket) WHERE is_waiting)
        AS in_transit
FROM payouts
WHERE status <> 'before_start'
