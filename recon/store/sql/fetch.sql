-- Which stored rows are wanted? The test on position reaches the Parquet scan, which then skips
-- the text of all other rows.
CREATE OR REPLACE TABLE fetched AS
SELECT COLUMNS(lambda name: name NOT IN getvariable('unwanted'))
FROM fetched_from
WHERE position IN (SELECT position_of(row_id) FROM query_table(getvariable('wanted')))
    AND row_id IN (SELECT row_id FROM query_table(getvariable('wanted')));
