-- Which rows, new or held, may share an id with another? One row a row. Equal hashes only nominate
-- rows: their text decides. The answer counts them.
CREATE OR REPLACE TABLE shared_rows AS
WITH held AS MATERIALIZED (
    SELECT id_hash, row_id FROM held_index SEMI JOIN new_index USING (id_hash)
),

shared AS (
    SELECT id_hash FROM held
    UNION ALL
    SELECT id_hash FROM new_index WHERE getvariable('repeats_ids') GROUP BY ALL HAVING count(*) > 1
)

SELECT row_id FROM held
UNION ALL
SELECT row_id FROM new_index SEMI JOIN shared USING (id_hash)
