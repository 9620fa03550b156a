-- This run's sums and the stored run's, less what the rows that this run looks at added to those.
WITH movements AS (
    FROM indexed_movements ANTI JOIN replaced_legs_before USING (row_id)
    WHERE part_of(row_id) IN (SELECT number FROM stored_parts WHERE side = 'ledger')
        AND last_at <= getvariable('before')
),

lines AS (
    FROM indexed_lines ANTI JOIN replaced_lines_before USING (row_id)
    WHERE part_of(row_id) IN (SELECT number FROM stored_parts WHERE side = 'settlements')
        AND last_at <= getvariable('before') AND NOT is_summed(gateway, kind)
)

FROM pair_sums
UNION ALL BY NAME
FROM stored_bulk_totals
UNION ALL BY NAME
SELECT * REPLACE (
    -pairs AS pairs, -fee AS fee, -line_gross AS line_gross, -line_fee AS line_fee,
    -volume AS volume
)
FROM sums_of(movements, lines, stored_ruled_refs)
