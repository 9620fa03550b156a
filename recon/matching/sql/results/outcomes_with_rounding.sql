-- What became of each item, with the bulk pairs that are off by rounding. One row an item.
FROM outcomes UNION ALL BY NAME FROM rounded_outcomes(rounded, rounded_entries, rounded_lines)
