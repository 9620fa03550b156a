-- Which references are judged afresh, so that all their older rows are needed? One row each.
SELECT ref_hash FROM indexed_movements
UNION
SELECT ref_hash FROM indexed_lines
UNION
FROM tied_refs
