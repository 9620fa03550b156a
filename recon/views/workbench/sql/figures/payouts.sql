-- The payouts that have left the gateway, beside what the bank received for each.
SELECT
    payout_id, paid_at, bank_status, deposited_on, currency, amount, received,
    amount - received AS difference
FROM payouts
WHERE gateway = $gateway AND currency = $currency AND bank_status IS NOT NULL
    AND bank_status = $row
ORDER BY paid_at DESC, payout_id
