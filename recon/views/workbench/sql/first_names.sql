-- What are the first few of the chosen cases called? One row a case.
SELECT coalesce(external_ref, break_id) AS name
FROM cases
WHERE break_id IN (SELECT unnest(getvariable('workbench_picked')))
ORDER BY name
LIMIT 3
