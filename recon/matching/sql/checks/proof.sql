-- Where does the matcher's result disagree with the rows? No row, or the run fails.
WITH parts AS MATERIALIZED (
    SELECT gateway, currency, name, sum(amount) AS amount, sum(lines) AS lines
    FROM bridge_parts
    GROUP BY ALL
)

SELECT gateway, currency, 'the bucket ' || coalesce(bucket, 'null') || ' is unknown' AS fault
FROM (
    SELECT gateway, currency, name AS bucket FROM parts
    UNION ALL
    SELECT gateway, currency, bucket FROM outcomes WHERE is_open IS NULL
    UNION ALL
    SELECT gateway, currency, bucket FROM cases
)
ANTI JOIN known_buckets USING (bucket)
UNION ALL
SELECT gateway, currency, 'the bridge does not add up'
FROM (SELECT gateway, currency, sum(amount) AS explained FROM parts GROUP BY ALL)
FULL JOIN balances USING (gateway, currency)
WHERE coalesce(explained, 0) <> coalesce(ledger_balance - gateway_balance, 0)
UNION ALL
SELECT gateway, currency, 'matched amounts do not cancel'
FROM parts JOIN known_buckets ON name = bucket
WHERE cancels AND amount <> 0
UNION ALL
SELECT gateway, 'any currency', 'not every line is in exactly one bucket'
FROM (SELECT gateway, sum(lines) AS judged FROM parts GROUP BY ALL)
FULL JOIN (SELECT feed AS gateway, sum(lines) AS held FROM line_totals GROUP BY ALL) USING (gateway)
WHERE coalesce(judged, 0) <> coalesce(held, 0)
