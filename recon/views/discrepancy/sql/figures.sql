-- The counts at the head of the report. One row.
SELECT
    count(*) FILTER (status <> 'pending') AS payouts,
    count(*) FILTER (status = 'proven') AS proven,
    count(*) FILTER (status IN ('implied', 'covered', 'opening')) AS unprovable,
    (SELECT count(*) FROM open_cases WHERE bucket IN ('in_transit', 'deposit_in_transit'))
        AS in_transit
FROM payouts
WHERE status <> 'before_start'
