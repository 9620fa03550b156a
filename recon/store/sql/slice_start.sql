-- Where, at or soon after this position, do the legs of another transaction begin? One row.
SELECT min(position)
FROM part_rows
WHERE position BETWEEN getvariable('near') AND getvariable('near') + 1000 AND transaction_id <> (
    SELECT transaction_id FROM part_rows WHERE position = getvariable('near') - 1
)
