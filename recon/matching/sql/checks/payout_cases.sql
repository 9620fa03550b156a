-- Which payouts are not the sum of their lines? One row a break.
SELECT
    break_id, gateway, payout_id AS external_ref, 'payout_mismatch' AS bucket, currency,
    gap AS difference, gross - fees AS ledger_amount, amount AS gateway_amount,
    paid_at AS occurred_at, payout_id, CASE WHEN lines = 0 THEN 'unlisted' END AS detail,
    concat_ws(' ', gap, amount) AS state
FROM gateway_payouts
WHERE status = 'mismatch'
