-- Append the decisions that are new since the last look at the journal.
INSERT INTO logged BY NAME SELECT * RENAME (number AS decision) FROM new_decisions;

INSERT INTO decision_cases BY NAME
SELECT * REPLACE (coalesce(part, 0) AS part)
FROM (SELECT number AS decision, unnest(cases, recursive := true) FROM new_cases);
