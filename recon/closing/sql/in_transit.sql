-- What does the period hand to the next? One row an item that is on its way at its last instant.
SELECT break_id, gateway, bucket, external_ref, difference, currency, occurred_at, due
FROM open_cases
WHERE bucket IN (SELECT bucket FROM known_buckets WHERE is_waiting)
ORDER BY occurred_at, break_id
