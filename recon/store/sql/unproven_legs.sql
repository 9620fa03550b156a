-- Which legs belong to transactions that one sum did not prove balanced? One row a leg.
CREATE OR REPLACE TABLE unproven_legs AS
SELECT unnest(range(row_id, row_id + legs)) AS row_id FROM new_index WHERE unproven;
