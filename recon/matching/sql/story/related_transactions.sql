-- Which transactions belong with `asked_refs` and `asked_ids`, with their corrections? One row
-- each. They are a table, so that the planner knows how few they are.
CREATE OR REPLACE TABLE related_transactions AS
WITH RECURSIVE
corrections AS MATERIALIZED (
    SELECT DISTINCT transaction_id, corrected(corrects, memo) AS target
    FROM found_entries
    WHERE target IS NOT NULL
),

links AS MATERIALIZED (
    SELECT unnest([transaction_id, target]) AS id, unnest([target, transaction_id]) AS other
    FROM corrections
),

chain(id) AS (
    (
        SELECT transaction_id FROM found_entries WHERE external_ref IN (FROM asked_refs)
        UNION
        FROM asked_ids
    )
    UNION
    SELECT other FROM chain JOIN links USING (id)
)

FROM chain
