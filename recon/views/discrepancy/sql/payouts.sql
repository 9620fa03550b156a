-- Which payouts are worth a look? One row a payout: those with a break first, then the newest.
SELECT
    payout.*,
    fee_break.payout_id IS NOT NULL AS has_fee_break,
    has_fee_break OR coalesce(
        status = 'mismatch'
            OR list_has_any([ledger_status, bank_status], $break_buckets::VARCHAR[]),
        false
    ) AS has_break
FROM payouts AS payout
LEFT JOIN (
    SELECT DISTINCT gateway, currency, payout_id FROM open_cases WHERE bucket = 'fee_mismatch'
) AS fee_break USING (gateway, currency, payout_id)
WHERE status NOT IN ('pending', 'missing', 'before_start')
ORDER BY has_break DESC, paid_at DESC, gateway, payout.payout_id, currency
LIMIT $rows
