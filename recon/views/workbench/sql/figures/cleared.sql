-- The breaks of the run before that are open no longer, and whether a decision or new rows cleared
-- them.
SELECT
    external_ref, bucket, gateway, occurred_at, currency, difference,
    coalesce(outcome, 'new rows') AS cleared_by
FROM previous_breaks
ANTI JOIN known_breaks USING (break_id)
LEFT JOIN decided USING (break_id)
ORDER BY occurred_at, break_id
