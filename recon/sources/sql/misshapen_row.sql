-- Which is the first row with more or fewer cells than the header? At most one row.
-- Empty cells past the header's end are harmless when every row has them; on one row alone they
-- mean that its cells have slipped.
WITH shape AS (
    SELECT min(width) FILTER (role = 'data') AS narrowest, max(source_row) AS last_row
    FROM read_raw
    WHERE role <> 'blank'
)

SELECT source_row, width, coalesce(last_cell, '') AS last_cell, source_row = last_row AS is_last
FROM read_raw, shape
WHERE role = 'data' AND (
    overflows
    OR width > greatest(getvariable('read_width'), narrowest)
    OR width < getvariable('read_named')
)
ORDER BY source_row
LIMIT 1
