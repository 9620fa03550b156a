-- Which payouts are not on the bank account? One row a break. If none of a gateway's is, the fault
-- is more likely in the settings, and one alert says so.
SELECT
    name_of([gateway, 'misbooked', payout_id, currency, transaction_id]) AS break_id, gateway,
    payout_id AS external_ref, 'payout_misbooked' AS bucket, currency,
    amount - banked AS difference, banked AS ledger_amount, amount AS gateway_amount,
    booked_at AS occurred_at, transaction_id, payout_id, 'payout' AS kind,
    CASE WHEN is_return THEN 'failed' END AS detail,
    concat_ws(' ', amount, banked, transaction_id) AS state
FROM booked_payouts
WHERE NOT is_right AND gateway IN (SELECT gateway FROM booked_payouts WHERE uses_bank)
