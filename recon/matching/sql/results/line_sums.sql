-- The lines' sums, with each open line apart, so that a decision can move it to another bucket.
FROM settled_sums
UNION ALL
SELECT gateway, own_currency, bucket, break_id, lines, own_gross, fee, abs(own_gross)::UBIGINT
FROM outcomes
WHERE is_open AND side = 'gateway' AND lines > 0
