-- Which transactions does the batch touch, and where might the book hold their other legs?
CREATE OR REPLACE TABLE touched AS
SELECT transaction_id FROM outgoing
UNION
SELECT transaction_id FROM held_rows SEMI JOIN retired USING (row_id);

CREATE OR REPLACE TABLE sibling_legs AS
SELECT row_id
FROM (
    SELECT unnest(range(row_id, row_id + legs)) AS row_id
    FROM held_index
    WHERE node IN (SELECT hash(transaction_id) FROM touched)
)
ANTI JOIN retired USING (row_id);
