-- What have people done about one case? One row a decision, approvals and undoings included.
WITH own AS (SELECT decision FROM decision_cases WHERE break_id = $break_id)

FROM noted_decisions
WHERE decision IN (FROM own) OR target IN (FROM own)
ORDER BY decision DESC
