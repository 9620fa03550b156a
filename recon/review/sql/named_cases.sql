-- Which open cases do the `chosen` names stand for? One row a name and case, by id or reference.
SELECT chosen.break_id AS name, item.break_id, bucket, currency, difference
FROM chosen
JOIN open_cases AS item ON item.external_ref = chosen.break_id
WHERE chosen.break_id NOT IN (SELECT break_id FROM cases)
ORDER BY name, occurred_at, item.break_id
