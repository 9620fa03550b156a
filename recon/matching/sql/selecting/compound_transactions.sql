-- Which transactions can only be understood from their legs? One row a transaction.
--
-- Those that are not one movement as they stand, or that as_of cuts through; corrections, and what
-- they correct; and posts that are still in the journal (part 0), which will get other row ids.
SELECT transaction_hash
FROM live_movements
WHERE NOT is_pairable OR last_at > getvariable('as_of') OR part_of(row_id) = 0
    OR getvariable('every_row')
UNION
SELECT unnest([transaction_hash, corrects_hash]) FROM live_legs WHERE corrects_hash IS NOT NULL
