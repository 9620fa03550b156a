-- The fees that the gateway took, by payout. The bridge's row is all of them less what the ledger
-- has booked, so payouts that the ledger lacks come first.
SELECT payout_id, paid_at, status, ledger_status, lines, currency, fees
FROM payouts
WHERE gateway = $gateway AND currency = $currency AND fees <> 0
ORDER BY ledger_status IS NOT DISTINCT FROM 'matched', paid_at DESC NULLS FIRST, payout_id
