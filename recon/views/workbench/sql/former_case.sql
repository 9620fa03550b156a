-- Under which reference was a case that a decision names? It may have cleared since. At most one
-- row.
SELECT external_ref
FROM decision_cases
WHERE break_id = $break_id AND external_ref IS NOT NULL
LIMIT 1
