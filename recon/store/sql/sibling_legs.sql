-- Which transactions does the batch touch, and where might the book hold their other legs?
CREATE OR REPLACE TABLE touched AS
SELECT transaction_id FROM outgoing
UNION
SELECT transaction_id FROM held_rows SEMI JOIN retired USING (row_id);

CREATE OR REPLACE TABLE sibling_legs AS
SELECT row_id
FROM held_index ANTI JOIN retired USING (row_id)
WHERE transaction_hash IN (
    SELECT transaction_hash FROM new_index SEMI JOIN outgoing USING (row_id)
    UNION ALL
    SELECT transaction_hash FROM held_index SEMI JOIN retired USING (row_id)
);
