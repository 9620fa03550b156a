-- Which payouts are of a gateway that has none on its bank account? One row each of the newest.
SELECT gateway, transaction_id
FROM booked_payouts
QUALIFY NOT bool_or(uses_bank) OVER (PARTITION BY gateway)
    AND row_number() OVER (PARTITION BY gateway ORDER BY booked_at DESC, transaction_id) <= 20
