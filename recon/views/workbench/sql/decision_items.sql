-- Which cases does a decision name, and does it post their adjustments? One row a case.
SELECT break_id, action = 'adjust' AS posts
FROM decision_cases JOIN logged USING (decision)
WHERE decision = $decision
