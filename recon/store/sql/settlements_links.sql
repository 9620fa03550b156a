-- What must be judged together with a payout, or with an adjustment that may undo one? One row a
-- tie from the line's key to its other reference, or to key 0.
SELECT
    position::UINTEGER AS position,
    key_of(line_ref(kind, external_ref, payout_id)) AS node,
    unnest(CASE
        WHEN kind = 'payout' THEN [0::UBIGINT, key_of(external_ref)]
        ELSE [key_of(original_ref)]
    END) AS other,
    'line' AS tie
FROM part_rows
WHERE position IN (SELECT position FROM part_index WHERE kind IN ('payout', 'adjustment'))
    AND (kind = 'payout' OR original_ref IS NOT NULL)
