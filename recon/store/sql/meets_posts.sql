-- Does the new part hold an entry or a transaction under one of these ids? At most one row.
SELECT id_hash
FROM (SELECT id_hash FROM new_ids UNION ALL SELECT node FROM new_index)
WHERE id_hash IN (SELECT hash(unnest(getvariable('posted_ids'))))
LIMIT 1
