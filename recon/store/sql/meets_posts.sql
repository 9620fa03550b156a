-- Does the new part hold an entry or a transaction under one of these ids? At most one row.
SELECT row_id
FROM new_index
WHERE id_hash IN (FROM posted_hashes) OR transaction_hash IN (FROM posted_hashes)
LIMIT 1
