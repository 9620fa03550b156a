-- The cases under one reference.
SELECT break_id, bucket, explanation, outcome
FROM worded_cases LEFT JOIN decided USING (break_id)
WHERE external_ref = $reference AND bucket <> 'other_bank_line'
ORDER BY is_break DESC, occurred_at, break_id
