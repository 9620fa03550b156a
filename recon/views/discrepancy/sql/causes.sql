-- Why are the books apart? One row a cause and currency. Amounts are added without their signs.
SELECT
    bucket,
    currency,
    count(*) AS breaks,
    sum(abs(difference::HUGEINT)) AS amount,
    max(age_days) AS oldest
FROM breaks
GROUP BY bucket, currency
ORDER BY sum(count(*)) OVER (PARTITION BY bucket) DESC, bucket, currency
