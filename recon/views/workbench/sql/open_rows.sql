-- Which stored rows lie under the cases? One row a ledger leg or a line, with its case.
CREATE OR REPLACE TABLE own_entries AS
SELECT break_id, unnest(range(movement.row_id, movement.row_id + legs)) AS row_id
FROM outcomes AS item
JOIN ledger_index AS movement ON movement.node = hash(item.id)
WHERE is_open AND side = 'ledger' AND item.row_id - movement.row_id BETWEEN 0 AND legs - 1;

CREATE OR REPLACE TABLE own_lines AS
SELECT break_id, row_id FROM outcomes WHERE is_open AND side = 'gateway' AND row_id IS NOT NULL;

-- A case is shown with the other rows of its reference, such as the twin of a duplicate, and an
-- over-refund with its refunds.
CREATE OR REPLACE TABLE case_keys AS
SELECT break_id, key_of(external_ref) AS key FROM cases WHERE external_ref IS NOT NULL
UNION
SELECT break_id, line_index.key
FROM cases JOIN line_index ON original_key = key_of(external_ref)
WHERE bucket = 'over_refund' AND line_index.key <> 0;

CREATE OR REPLACE TABLE near_movements AS
SELECT key, node, row_id, legs FROM ledger_index SEMI JOIN case_keys USING (key);

CREATE OR REPLACE TABLE near_entry_ids AS
SELECT row_id FROM own_entries
UNION
SELECT unnest(range(row_id, row_id + legs)) FROM near_movements;

CREATE OR REPLACE TABLE near_line_ids AS
SELECT row_id FROM own_lines UNION SELECT row_id FROM line_index SEMI JOIN case_keys USING (key);

-- Those rows are a case's whole story, unless a correction, a transaction with several references,
-- a payout or a summary journal ties others to it.
CREATE OR REPLACE TABLE simple_cases AS
WITH corrected AS (SELECT unnest([node, other]) AS node FROM edges WHERE tie = 'corrects'),

tied AS (
    SELECT other AS key FROM edges WHERE tie IN ('reference', 'line')
    UNION ALL
    SELECT key FROM near_movements SEMI JOIN corrected USING (node)
)

SELECT break_id
FROM (
    SELECT break_id FROM outcomes WHERE is_open
    UNION ALL
    SELECT break_id FROM cases WHERE bucket = 'over_refund'
)
EXCEPT
SELECT break_id FROM case_keys SEMI JOIN tied USING (key)
EXCEPT
SELECT break_id
FROM outcomes
WHERE is_open AND (is_summary OR kind = 'payout' OR hash(id) IN (FROM corrected));
