-- The book's rows as of this run, with what became of them. These views read the rows' text.
CREATE OR REPLACE VIEW entries AS
SELECT * EXCLUDE (gateway, position) FROM stored_ledger WHERE occurred_at <= getvariable('as_of');

-- A line with no outcome of its own is half of a plain pair, or is summed in a summary book.
CREATE OR REPLACE VIEW lines AS
WITH own AS (
    SELECT row_id, bucket, break_id FROM outcomes WHERE side = 'gateway' AND row_id IS NOT NULL
    UNION ALL
    SELECT row_id, 'fx_rounding', break_id FROM rounded_pairs
),

summed AS (
    SELECT DISTINCT gateway, currency, day, kind, payout_id, bucket, break_id
    FROM outcomes
    WHERE side = 'gateway' AND row_id IS NULL AND is_summary
)

SELECT
    line.* EXCLUDE (position),
    coalesce(outcome, own.bucket, summed.bucket, 'matched') AS bucket,
    coalesce(own.break_id, summed.break_id) AS break_id
FROM stored_settlements AS line
LEFT JOIN own USING (row_id)
LEFT JOIN summed
    ON summed.gateway = line.gateway AND summed.currency = line.currency AND summed.kind = line.kind
    AND summed.day = day_of(reported_at) AND summed.payout_id IS NOT DISTINCT FROM line.payout_id
LEFT JOIN decided ON decided.break_id = coalesce(own.break_id, summed.break_id)
WHERE reported_at <= getvariable('as_of');

CREATE OR REPLACE VIEW bank AS
SELECT
    line.* EXCLUDE (position, gateway),
    banked_lines.gateway,
    banked_lines.payout_id,
    coalesce(outcome, CASE WHEN payout_id IS NULL THEN 'other' ELSE 'payout' END) AS bucket
FROM stored_bank AS line
LEFT JOIN banked_lines USING (row_id)
LEFT JOIN decided ON break_id = name_of(['bank line', bank_line_id])
WHERE booked_on <= getvariable('today');

-- One row a line that has a ledger transaction opposite it.
CREATE OR REPLACE VIEW matches AS
WITH paired AS (
    SELECT row_id, ledger_row FROM plain_pairs(ledger_index, line_index)
    UNION ALL
    SELECT row_id, ledger_row FROM outcomes WHERE ledger_row IS NOT NULL
)

SELECT
    line.gateway, line.external_ref, line.bucket, entry.transaction_id, line.settlement_line_id,
    line.kind, line.amount, line.fee, line.currency, line.payout_id, entry.occurred_at,
    line.reported_at
FROM paired
JOIN lines AS line USING (row_id)
JOIN entries AS entry ON entry.row_id = ledger_row;
