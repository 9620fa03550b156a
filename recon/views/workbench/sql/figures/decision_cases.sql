-- The items that one decision names, as they were when it was made.
SELECT break_id, external_ref, bucket, currency, difference
FROM decision_cases
WHERE decision = $decision
ORDER BY part, break_id
