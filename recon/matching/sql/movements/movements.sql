-- The movements, with the roles that an extract does not show. One row a movement.
SELECT movement.* REPLACE (
    is_banked OR payout_id IS NOT NULL AS is_banked,
    coalesce(payout_id, ref) AS ref,
    gross + coalesce(payout_fees, fee_taken, 0) AS gross,
    fee + coalesce(payout_fees, fee_taken, 0) AS fee
)
FROM gross_movements AS movement
LEFT JOIN extract_payouts USING (no)
LEFT JOIN extract_fees USING (no)
