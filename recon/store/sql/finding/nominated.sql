-- Which rows, not yet found, have one of the hashes? One row a leg or a line.
-- The transactions are tables of their own, so that the planner knows how few they are.
CREATE OR REPLACE TABLE named_transactions AS
FROM unsought_hashes
UNION
SELECT transaction_hash FROM finder_legs WHERE ref_hash IN (FROM unsought_hashes)
UNION
SELECT transaction_hash FROM finder_legs WHERE id_hash IN (FROM unsought_hashes);

CREATE OR REPLACE TABLE nominated_transactions AS
WITH RECURSIVE
corrections AS MATERIALIZED (
    SELECT
        unnest([transaction_hash, corrects_hash]) AS hash,
        unnest([corrects_hash, transaction_hash]) AS other
    FROM finder_legs
    WHERE corrects_hash IS NOT NULL
),

chain(hash) AS (
    FROM named_transactions
    UNION
    SELECT other FROM chain JOIN corrections USING (hash)
)

FROM chain;

CREATE OR REPLACE TABLE nominated_entries AS
SELECT row_id FROM finder_legs WHERE transaction_hash IN (FROM nominated_transactions)
EXCEPT
SELECT row_id FROM found_entries;

CREATE OR REPLACE TABLE nominated_lines AS
SELECT row_id FROM finder_lines WHERE ref_hash IN (FROM unsought_hashes)
UNION
SELECT row_id FROM finder_lines WHERE original_hash IN (FROM unsought_hashes)
UNION
SELECT row_id FROM finder_lines WHERE id_hash IN (FROM unsought_hashes)
EXCEPT
SELECT row_id FROM found_lines;
