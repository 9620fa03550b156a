-- Where are the fees booked not the fees charged? One row a break.
SELECT
    break_id, gateway, name AS external_ref, 'fee_mismatch' AS bucket, currency, difference,
    booked AS ledger_amount, booked - difference AS gateway_amount,
    coalesce(paid_at, midnight_of(ends_on)) AS occurred_at,
    CASE WHEN basis = 'payout' THEN name END AS payout_id, basis AS detail,
    concat_ws(' ', booked, difference) AS state
FROM fee_differences
WHERE is_break
