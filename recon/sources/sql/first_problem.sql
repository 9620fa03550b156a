-- Which is the first row that cannot be taken? At most one row.
SELECT source_row, bad_cell, problem
FROM read_rows
WHERE bad_cell IS NOT NULL OR problem IS NOT NULL
ORDER BY source_row
LIMIT 1
