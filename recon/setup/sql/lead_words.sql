-- Which word stands before the sampled ids in the ledger's memos? At most one row.
WITH pieces AS (
    SELECT unnest(regexp_extract_all(memo, '\pL+[ .:#]{1,3}' || getvariable('shape'))) AS piece
    FROM clearing_legs
)

SELECT regexp_extract(piece, '^\pL+[ .:#]{1,3}') AS lead
FROM pieces
WHERE piece[length(lead) + 1:] IN (SELECT id FROM ids)
GROUP BY lead
ORDER BY count(*) DESC, lead
LIMIT 1
