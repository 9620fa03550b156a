-- What differs between the two sides through nobody's fault? One row of counts.
SELECT
    count(*) FILTER (reported_at IS NULL AND booked_at IS NOT NULL) AS in_transit,
    count(*) FILTER (reported_at IS NOT NULL AND booked_gross <> gross) AS converted_apart,
    (SELECT count(*) FROM payouts) AS payouts
FROM events
WHERE fault IS NULL
