-- Bulk pairs that are off by rounding, as two outcomes each, with the text of their rows.
CREATE MACRO rounded_outcomes(pairs, entries, lines) AS TABLE
SELECT
    line.gateway, bulk_bucket(residue) AS bucket, 'sums' AS rule, false AS is_open,
    false AS is_summary,
    group_name(line.gateway, 'sums', line.external_ref, line.currency, line.amount) AS break_id,
    line.external_ref AS ref, line.currency, payout_id,
    unnest([
        {
            'side': 'ledger', 'row_id': ledger_row, 'id': transaction_id, 'kind': NULL,
            'gross': line.amount + residue, 'lines': 0, 'at': occurred_at, 'day': booked.day,
            'due': booked.due
        },
        {
            'side': 'gateway', 'row_id': line.row_id, 'id': settlement_line_id, 'kind': kind,
            'gross': line.amount, 'lines': 1, 'at': reported_at, 'day': reported.day,
            'due': reported.due
        }
    ], recursive := true)
FROM (SELECT row_id, ledger_row, residue FROM query_table(pairs) WHERE residue <> 0)
JOIN query_table(lines) AS line USING (row_id)
JOIN query_table(entries) AS entry ON entry.row_id = ledger_row
JOIN calendar AS booked ON booked.gateway = line.gateway AND booked.day = day_of(occurred_at)
JOIN calendar AS reported ON reported.gateway = line.gateway AND reported.day = day_of(reported_at)
