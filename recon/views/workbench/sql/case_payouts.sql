-- The payouts that hold a simple case's lines.
FROM payouts
WHERE list_contains($payouts::VARCHAR[][], [gateway, payout_id, currency])
ORDER BY paid_at, payout_id, currency, gateway
