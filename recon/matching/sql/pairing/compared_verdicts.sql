-- What did the rules make of the items that share a reference? One row an item.
--
-- Last, a fee line booked to an account that is not a fee account: the ledger has its gross less
-- its fee. That is no longer a mere fee.
WITH so_far AS MATERIALIZED (
    FROM paired_verdicts
    UNION ALL
    FROM netted_verdicts
    UNION ALL
    FROM difference_verdicts
    UNION ALL
    FROM currency_verdicts
),

misfiled_fees AS MATERIALIZED (
    SELECT movement.no, line.no AS line_no
    FROM (FROM comparable ANTI JOIN so_far USING (no)) AS movement
    JOIN (FROM items WHERE kind = 'fee' AND NOT is_unpairable AND NOT is_summary) AS line
        USING (gateway, ref, currency)
    WHERE movement.side = 'ledger' AND movement.gross = -line.fee AND NOT movement.has_fee_leg
    QUALIFY count(*) OVER (PARTITION BY gateway, ref, currency) = 1
        AND NOT EXISTS (FROM gross_items WHERE side = 'ledger' AND gross = 0 AND ref = movement.ref)
)

FROM so_far WHERE no NOT IN (SELECT line_no FROM misfiled_fees)
UNION ALL
SELECT unnest([no, line_no]), no, 'fee_netted', 'account' FROM misfiled_fees
