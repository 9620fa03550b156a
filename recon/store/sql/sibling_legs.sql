-- Which transactions does the batch touch, and where might the book hold their other legs?
CREATE OR REPLACE TABLE touched AS
SELECT transaction_id FROM outgoing
UNION
SELECT transaction_id FROM held_rows SEMI JOIN retired USING (row_id);

CREATE OR REPLACE TABLE sibling_legs AS
WITH held AS (FROM held_index WHERE node IN (SELECT hash(transaction_id) FROM touched))
SELECT row_id FROM legs_of(held) ANTI JOIN retired USING (row_id);
