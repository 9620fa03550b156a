-- Which legs belong to transactions that one sum did not prove balanced? One row a leg.
CREATE OR REPLACE TABLE unproven_legs AS
WITH doubtful AS (FROM new_index WHERE unproven)
SELECT row_id FROM legs_of(doubtful);
