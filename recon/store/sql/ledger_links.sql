-- What must be judged together with a transaction that is not plain? One row a tie between the
-- transaction's node and a reference's key, the node that it corrects, or key 0. Key 0 gathers all
-- that can pair without a shared reference: payouts, and legs with no reference.
WITH wanted AS (
    SELECT node, position AS first, unnest(range(position, position + legs)) AS position
    FROM part_index
    WHERE linked AND NOT scattered
),

strays AS (SELECT node, position AS first FROM part_index WHERE linked AND scattered),

legs AS (
    SELECT node, first, account, external_ref, corrected(corrects, memo) AS corrects
    FROM (
        FROM part_rows JOIN wanted USING (position)
        UNION ALL
        FROM part_rows JOIN strays ON node = hash(transaction_id)
    )
)

SELECT DISTINCT first AS position, node, key_of(external_ref) AS other, 'reference' AS tie
FROM legs
WHERE external_ref IS NOT NULL
UNION ALL
SELECT DISTINCT first, node, hash(corrects), 'corrects'
FROM legs
WHERE corrects IS NOT NULL
UNION ALL
SELECT first, node, 0::UBIGINT, 'loose'
FROM legs
GROUP BY first, node
HAVING min(external_ref) IS NULL
    OR (min(external_ref) <> max(external_ref) AND count(external_ref) < count(*))
    OR bool_or(list_contains(getvariable('bank_accounts'), account))
