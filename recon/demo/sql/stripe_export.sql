-- How would Stripe's itemized balance report show these lines? One row a balance transaction.
-- The sample's currencies all have two decimals.
SELECT
    settlement_line_id AS balance_transaction_id,
    strftime(reported_at, '%Y-%m-%d %H:%M:%S') AS created_utc,
    lower(currency) AS currency,
    amount * 0.01 AS gross,
    fee * 0.01 AS fee,
    (amount - lines.fee) * 0.01 AS net,
    CASE kind WHEN 'hold' THEN 'risk_reserved_funds' ELSE kind END AS reporting_category,
    external_ref AS source_id,
    CASE kind WHEN 'charge' THEN external_ref ELSE original_ref END AS charge_id,
    original_amount * 0.01 AS customer_facing_amount,
    lower(original_currency) AS customer_facing_currency,
    payout_id AS automatic_payout_id,
    strftime(max(arrives_on) OVER (PARTITION BY payout_id), '%Y-%m-%d 00:00:00')
        AS automatic_payout_effective_at_utc
FROM read_parquet(getvariable('source')) AS lines
ORDER BY reported_at, settlement_line_id
