-- Which id is the first whose versions contradict each other? One row a version of it.
-- Superseding settles a quarrel with the book, but never one inside the batch.
CREATE OR REPLACE TABLE combined_rows AS
FROM combined(versions) SEMI JOIN new_versions USING (id);

WITH disputed AS (
    FROM new_versions SEMI JOIN (FROM combined_rows WHERE conflict) USING (id)
),

conflicts AS (
    SELECT id, inner_view.conflict AS among_new, count(*) OVER () AS conflicts
    FROM combined(disputed) AS inner_view
    WHERE inner_view.conflict OR NOT getvariable('supersede')
    ORDER BY among_new DESC, id
    LIMIT 1
)

FROM versions JOIN conflicts USING (id)
ORDER BY held DESC, source_file, source_row
LIMIT 4;
