-- What must be judged together with a payout, or with an adjustment that may undo one? One row a
-- tie from the line's key to its other reference, or to key 0.
SELECT position, key AS node, original_key AS other, 'line' AS tie
FROM part_index
WHERE kind IN ('payout', 'adjustment') AND original_key IS NOT NULL
UNION ALL
SELECT position, key, 0::UBIGINT, 'line' FROM part_index WHERE kind = 'payout'
