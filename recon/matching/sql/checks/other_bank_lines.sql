-- Rent and payroll are no breaks. They are listed so that a person can match a deposit by hand.
SELECT
    name_of(['bank line', bank_line_id]) AS break_id, reference AS external_ref,
    'other_bank_line' AS bucket, currency, -amount AS difference, amount AS ledger_amount,
    midnight_of(booked_on) AS occurred_at, bank_line_id AS line_id,
    description AS detail, concat_ws(' ', amount, booked_on) AS state
FROM bank_lines
WHERE no NOT IN (SELECT bank_no FROM deposits)
