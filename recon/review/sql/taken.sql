-- Which of the chosen cases are settled already, or wait for an approval? One row a case.
SELECT break_id, decision, summary, who, is_waiting
FROM (
    SELECT break_id, decision, false AS is_waiting FROM decided
    UNION ALL
    SELECT break_id, decision, true FROM decision_cases SEMI JOIN pending_decisions USING (decision)
)
SEMI JOIN chosen USING (break_id)
JOIN logged USING (decision)
ORDER BY break_id
