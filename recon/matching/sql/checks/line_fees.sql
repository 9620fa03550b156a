-- What did each side put down as fees for the gateway's lines? One row a payout, day and bucket.
SELECT
    gateway, own_currency AS currency, payout_id, coalesce(fee_day, day) AS fee_day, day_ref,
    false AS is_month, bucket, lump, is_unsettled OR bucket = 'before_start' AS is_open,
    booked_fee, if(side = 'gateway', fee, 0) AS charged
FROM flows
WHERE (fee_day IS NOT NULL OR fees_by_day) AND NOT is_brought(gateway, own_currency, fee_day)
UNION ALL BY NAME
SELECT
    gateway, currency, getvariable('start') - 1 AS fee_day, 'opening' AS bucket, false AS is_open,
    0 AS booked_fee, unbooked_fees AS charged
FROM balances
WHERE unbooked_fees <> 0
