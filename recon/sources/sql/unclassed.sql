-- Which words named no known kind? One row a word and currency.
-- A payout may run either way, but money that comes in for some payment is none.
SELECT
    coalesce(source_kind, '') AS word,
    currency,
    count(*) AS rows,
    sum(amount) AS amount,
    bool_or(amount < 0 OR amount > 0 AND original_ref IS NULL) AS may_be_payout
FROM read_parquet($rows, hive_partitioning = false)
WHERE is_unclassed
GROUP BY ALL
ORDER BY may_be_payout DESC, rows DESC, word, currency
LIMIT 100
