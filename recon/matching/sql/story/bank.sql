-- The bank lines of the payout that the story is about, or that were asked for.
SELECT * EXCLUDE (row_id, position, gateway)
FROM stored_bank
WHERE bank_line_id IN (FROM asked_ids) OR reference = getvariable('asked')
    OR row_id IN (SELECT row_id FROM banked_lines WHERE payout_id IN (FROM asked_refs))
ORDER BY booked_on, bank_line_id
LIMIT getvariable('most')
