-- Which suggestions, for one case or for all, are still open? One row a suggestion, best first.
SELECT
    suggestion_id, kind, confident, ties, break_ids, "references", gateway, currency, amount,
    difference, reasons
FROM suggested
WHERE suggestion_id IN (
    SELECT suggestion_id FROM suggestion_members WHERE coalesce(break_id = $break_id::VARCHAR, true)
) AND suggestion_id NOT IN (
    SELECT suggestion_id FROM suggestion_members SEMI JOIN decided USING (break_id)
)
ORDER BY confident DESC, grade DESC, ties, days, suggestion_id
