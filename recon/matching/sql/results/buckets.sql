-- One row a gateway, currency and bucket.
SELECT
    gateway, currency, coalesce(outcome, bucket) AS bucket, sum(lines)::BIGINT AS lines,
    sum(gross)::BIGINT AS gross, sum(fees)::BIGINT AS fees, sum(volume) AS volume
FROM line_sums LEFT JOIN decided USING (break_id)
GROUP BY ALL
