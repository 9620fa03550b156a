-- How much money is held under each unclassed word that may name a payout?
-- One row a gateway and word. Lines are counted as held, since files overlap.
WITH by_currency AS (
    SELECT gateway, word, currency, count(*) AS rows, sum(amount) AS amount
    FROM (SELECT *, coalesce(source_kind, '') AS word FROM classed_lines)
    SEMI JOIN unclassed_words USING (gateway, word)
    WHERE kind = 'adjustment' AND reported_at <= getvariable('unclassed_until')
    GROUP BY ALL
)
SELECT gateway, word, sum(rows) AS rows,
    list({'currency': currency, 'amount': amount} ORDER BY currency) AS sums
FROM by_currency
GROUP BY ALL
ORDER BY gateway, word
