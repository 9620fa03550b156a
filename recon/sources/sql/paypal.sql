-- What does each PayPal row mean, now that it has its sign? One row a row.
-- A payment that we sent, and a refund or a withdrawal that came back, are adjustments.
SELECT * EXCLUDE (meaning) REPLACE (
    meaning AS kind,
    CASE WHEN meaning = 'payout' THEN paypal_id END AS payout_id,
    CASE WHEN meaning = 'payout' THEN bank_ref END AS bank_ref,
    CASE
        WHEN meaning = 'charge' THEN paypal_id
        WHEN coalesce(meaning, 'adjustment') IN ('refund', 'dispute', 'adjustment') THEN parent_id
    END AS original_ref
)
FROM (
    SELECT
        *,
        CASE
            WHEN kind = 'charge' AND amount <= 0 THEN 'adjustment'
            WHEN kind IN ('payout', 'refund') AND amount >= 0 THEN 'adjustment'
            ELSE kind
        END AS meaning
    FROM cells
)
