-- The gateway's lines, oldest first. Each moves its balance by its amount less its fee; an opening
-- balance and implied payouts have no line.
SELECT
    external_ref, reported_at, kind, bucket, currency, amount, fee, settlement_line_id, source_file,
    source_row
FROM lines
WHERE true
    AND gateway = $gateway
    AND currency = $currency
    AND bucket = $bucket
    AND payout_id = $payout
ORDER BY reported_at, row_id
