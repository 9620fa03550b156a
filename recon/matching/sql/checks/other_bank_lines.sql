-- Which bank lines are no payout's? One row a line. Rent and payroll are no breaks. They are listed
-- so that a person can match a deposit by hand.
SELECT
    name_of(['bank line', bank_line_id]) AS break_id, stray.gateway, reference AS external_ref,
    if(stray.no IS NULL, 'other_bank_line', 'unexplained_deposit') AS bucket, currency,
    -amount AS difference, amount AS ledger_amount, midnight_of(booked_on) AS occurred_at, due,
    bank_line_id AS line_id, description AS detail, concat_ws(' ', amount, booked_on) AS state
FROM bank_lines LEFT JOIN stray_deposits AS stray USING (no)
WHERE no NOT IN (SELECT bank_no FROM deposits)
