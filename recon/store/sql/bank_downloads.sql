-- Which download lists each bank line? One row a line. What the book holds counts as one download.
SELECT *, source_file IN getvariable('unproven_files') AS is_unproven
FROM (
    SELECT *, '' AS download FROM held_lines
    UNION ALL BY NAME
    SELECT *, source_file AS download FROM new_lines
)
