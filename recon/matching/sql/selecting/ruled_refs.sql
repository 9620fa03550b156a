-- Which references go through the rules? One row each.
SELECT unpaired_hash AS ref_hash FROM pair_sums WHERE unpaired_hash IS NOT NULL
UNION
FROM repeated_refs
UNION
FROM tied_refs
UNION
SELECT ref_hash FROM live_lines WHERE getvariable('every_row')
