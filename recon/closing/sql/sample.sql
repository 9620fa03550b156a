-- Where did each drawn payment go? One row an entry and line, with the payout and its deposit.
WITH lined AS (
    SELECT
        draw, verdict, settlement_line_id,
        coalesce(day_of(reported_at), total.day) AS reported_on,
        coalesce(amount, total.gross) AS line_amount, coalesce(line.fee, total.fee) AS fee,
        coalesce(currency, total.currency) AS line_currency,
        coalesce(payout_id, total.payout_id) AS payout_id
    FROM sample_links LEFT JOIN sample_lines AS line USING (row_id)
)

SELECT
    draw,
    CASE
        WHEN entry.gateway IS NULL THEN 'The entry has since left the ledger'
        WHEN verdict IS NULL THEN 'The entry only corrects another'
        WHEN reported_on IS NULL THEN 'The gateway has no line for it'
        WHEN lined.payout_id IS NULL THEN 'Its line names no payout'
        WHEN bank_status IN ('deposited', 'matched_by_hand') THEN 'Traced to the bank'
        WHEN payout.status = 'pending' THEN 'Not paid out yet'
        WHEN bank_status IS NULL THEN 'Traced to its payout, which no bank statement is held for'
        ELSE 'Traced to its payout: see bank_status'
    END AS trail,
    entry.gateway, drawn.ledger_entry_id, transaction_id, external_ref,
    day_of(occurred_at) AS booked_on, entry.amount, entry.currency, verdict, settlement_line_id,
    reported_on, line_amount, fee, line_currency, lined.payout_id, day_of(paid_at) AS paid_on,
    payout.amount AS payout_amount, payout.status AS payout_status, bank_line_id, deposited_on,
    received, bank_status, getvariable('seed') AS seed
FROM drawn
LEFT JOIN sample_entries AS entry USING (draw)
LEFT JOIN lined USING (draw)
LEFT JOIN payouts AS payout
    ON payout.gateway = entry.gateway AND payout.currency = line_currency
        AND payout.payout_id = lined.payout_id
ORDER BY draw, reported_on, settlement_line_id, lined.payout_id, line_amount
