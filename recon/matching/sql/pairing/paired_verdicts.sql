-- What needs no further rule? One row an item that has its equal, or has no gross amount.
-- `together` is shared by the items that are judged as one.
SELECT
    unnest([ledger_no, line_no]) AS no, ledger_no AS together, 'matched' AS bucket, 'equal' AS rule
FROM pairs
UNION ALL
SELECT
    no, no,
    CASE WHEN folded AND fee = 0 THEN 'reversed' ELSE 'fee' END,
    CASE WHEN folded AND fee = 0 THEN 'folded' ELSE 'fee' END
FROM items
WHERE gross = 0
