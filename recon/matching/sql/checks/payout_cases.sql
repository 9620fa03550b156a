-- Which payouts are not the sum of their lines, or have no row? One row a break.
SELECT
    break_id, gateway, payout_id AS external_ref, 'payout_mismatch' AS bucket, currency,
    gap AS difference, gross - fees AS ledger_amount, amount AS gateway_amount,
    paid_at AS occurred_at, payout_id, CASE WHEN lines = 0 THEN 'unlisted' END AS detail,
    concat_ws(' ', gap, amount) AS state
FROM gateway_payouts
WHERE status = 'mismatch'
UNION ALL BY NAME
SELECT
    break_id, gateway, payout_id AS external_ref, 'missing_payout' AS bucket, currency,
    amount AS difference, amount AS ledger_amount, midnight_of(last_day) AS occurred_at, due,
    payout_id, amount::VARCHAR AS state
FROM awaited_payouts
WHERE break_id IS NOT NULL
