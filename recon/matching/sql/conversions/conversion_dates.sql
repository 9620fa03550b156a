-- Which halves of conversions have only their amounts paired? One row a side of each pair.
SELECT unnest([ledger_no, line_no]) AS no, line_no AS together
FROM conversion_pairs
JOIN conversion_halves AS entry ON entry.no = ledger_no
JOIN conversion_halves AS line ON line.no = line_no
WHERE NOT line.is_optional AND entry.bucket = 'conversion'
