-- Which rows does the batch contribute, and which held rows do they replace? The answer counts
-- them.
CREATE OR REPLACE TABLE changed AS
SELECT
    news.*,
    origin.source_file,
    origin.source_row,
    origin.row_id,
    old.row_id AS replaces
FROM (
    SELECT id, COLUMNS(lambda name: name IN getvariable('columns')) FROM combined_rows
    EXCEPT
    SELECT id, COLUMNS(lambda name: name IN getvariable('columns')) FROM versions WHERE held
) AS news
JOIN (
    SELECT id, min(row_id) AS row_id, arg_min(source_file, row_id) AS source_file,
        arg_min(source_row, row_id) AS source_row
    FROM new_versions
    GROUP BY id
) AS origin USING (id)
LEFT JOIN (SELECT id, row_id FROM versions WHERE held) AS old USING (id);

CREATE OR REPLACE TABLE outgoing AS
SELECT * EXCLUDE (id, replaces) FROM changed
UNION ALL BY NAME
SELECT * EXCLUDE (position) FROM new_rows ANTI JOIN shared_rows USING (row_id);

CREATE OR REPLACE TABLE retired AS
SELECT replaces AS row_id FROM changed WHERE replaces IS NOT NULL;

SELECT (SELECT count(*) FROM outgoing) - count(*) AS added, count(*) AS updated FROM retired;
