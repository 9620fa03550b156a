-- What needs a person's eye, or soon may? One row a case, from every check.
WITH checked AS (
    FROM item_cases
    UNION ALL BY NAME FROM over_refunds
    UNION ALL BY NAME FROM payout_cases
    UNION ALL BY NAME FROM misbooked_payouts
    UNION ALL BY NAME FROM misdated_pairs
    UNION ALL BY NAME FROM misdated_fees
    UNION ALL BY NAME FROM unexplained_cases
    UNION ALL BY NAME FROM fee_cases
    UNION ALL BY NAME FROM balance_cases
    UNION ALL BY NAME FROM opening_cases
    UNION ALL BY NAME FROM deposit_cases
    UNION ALL BY NAME FROM other_bank_lines
),

-- An item that also accounts for a difference in fees names those fees.
fees AS (SELECT unnest(reported_on) AS break_id, name AS fee_group FROM fee_differences)

SELECT
    checked.* REPLACE (
        difference::BIGINT AS difference,
        ledger_amount::BIGINT AS ledger_amount,
        gateway_amount::BIGINT AS gateway_amount,
        if(bucket = 'payout_mismatch', detail, coalesce(fee_group, detail)) AS detail
    ),
    is_break AND waits_on IS NULL AS is_break,
    NULL::VARCHAR AS follows
FROM checked
LEFT JOIN fees USING (break_id)
LEFT JOIN known_buckets USING (bucket)
