-- How many of the lines that should have a ledger entry agree with one? One row a gateway and
-- currency. Value is money in plus money out.
SELECT
    gateway, currency,
    sum(lines) AS lines,
    sum(lines * agrees::INTEGER) AS matched_lines,
    sum(volume::HUGEINT) AS volume,
    sum(volume::HUGEINT * agrees::INTEGER) AS matched_volume
FROM buckets JOIN known_buckets USING (bucket)
WHERE NOT stands_alone
GROUP BY ALL
ORDER BY gateway, currency
