-- One row a line that has a ledger transaction opposite it.
WITH paired AS (
    SELECT row_id, ledger_row FROM bulk_pairs
    UNION ALL
    SELECT row_id, ledger_row FROM outcomes WHERE ledger_row IS NOT NULL
)

SELECT
    line.gateway, line.external_ref, line.bucket, entry.transaction_id, line.settlement_line_id,
    line.kind, line.amount, line.fee, line.currency, line.payout_id, entry.occurred_at,
    line.reported_at
FROM paired
JOIN lines AS line USING (row_id)
JOIN entries AS entry ON entry.row_id = ledger_row
