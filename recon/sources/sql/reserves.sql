-- Which part of each deduction is only held back? One row a line, and one more for its reserve.
WITH marked AS (SELECT *, coalesce(held <> 0 AND fee <> 0, false) AS has_reserve FROM cells)

SELECT * REPLACE (
    CASE WHEN has_reserve THEN fee - held ELSE fee END AS fee,
    CASE WHEN has_reserve THEN net + held ELSE net END AS net
)
FROM marked
WHERE NOT (has_reserve AND amount = 0 AND fee = held AND residue = 0) OR net <> -fee
    OR bad_cell IS NOT NULL
UNION ALL BY NAME
SELECT
    source_row, settlement_line_id || '/held' AS settlement_line_id, 'hold' AS kind,
    -held AS amount, 0 AS fee, currency, reported_at, payout_id, arrives_on, original_ref,
    source_kind, 'Reserve' AS description
FROM marked
WHERE has_reserve
