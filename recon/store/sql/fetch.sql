-- Which stored rows are wanted? The test on position reaches the Parquet scan, which then skips
-- the text of all other rows.
SELECT COLUMNS(lambda name: name NOT IN getvariable('unwanted'))
FROM fetched_from
WHERE position IN (SELECT position_of(row_id) FROM missing_rows) AND row_id IN (FROM missing_rows)
