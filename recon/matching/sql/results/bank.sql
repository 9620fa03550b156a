-- The bank's lines as of this run, with what became of them.
SELECT
    line.* EXCLUDE (position, gateway),
    banked_lines.gateway,
    banked_lines.payout_id,
    coalesce(outcome, CASE WHEN payout_id IS NULL THEN 'other' ELSE 'payout' END) AS bucket
FROM stored_bank AS line
LEFT JOIN banked_lines USING (row_id)
LEFT JOIN decided ON break_id = name_of(['bank line', bank_line_id])
WHERE booked_on <= getvariable('today')
