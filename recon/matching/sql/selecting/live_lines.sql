-- Which lines stand as of the run? One row a line.
FROM indexed_lines ANTI JOIN replaced_lines USING (row_id)
WHERE last_at <= getvariable('as_of') AND NOT is_summed(gateway, kind)
