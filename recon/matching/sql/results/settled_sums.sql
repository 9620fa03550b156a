-- One row a bucket that is not open: how many lines, their sums, and their volume in and out.
SELECT
    gateway, own_currency AS currency, bucket, NULL::VARCHAR AS break_id,
    sum(lines)::BIGINT AS lines,
    sum(own_gross)::BIGINT AS gross, sum(fee)::BIGINT AS fees, sum(volume)::UBIGINT AS volume
FROM flows
WHERE lines > 0 AND NOT is_open
GROUP BY ALL
