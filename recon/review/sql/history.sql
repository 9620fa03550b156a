-- What has been decided about a case, or about anything? One row a decision, newest first.
FROM decisions
WHERE $break_id::VARCHAR IS NULL OR coalesce(target, decision) IN (
    SELECT decision FROM decision_cases WHERE break_id = $break_id::VARCHAR
)
ORDER BY decision DESC
