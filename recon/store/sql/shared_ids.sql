-- Which rows, new or held, may share an id with another? One row a row.
CREATE OR REPLACE TABLE held_hits AS
SELECT id_hash, row_id FROM held_ids SEMI JOIN new_ids USING (id_hash);

CREATE OR REPLACE TABLE shared_rows AS
SELECT row_id FROM held_hits
UNION ALL
SELECT row_id
FROM new_ids
WHERE id_hash IN (FROM repeated_hashes('new_ids', id_hash) UNION ALL SELECT id_hash FROM held_hits);
