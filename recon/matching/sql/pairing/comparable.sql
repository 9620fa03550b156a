-- What can still be compared under its reference? One row an item. A hold or conversion that shares
-- one with another leftover line stays out, or it would be blamed for that line's fault.
WITH leftovers AS NOT MATERIALIZED (FROM gross_items ANTI JOIN paired_verdicts USING (no))

SELECT
    no, side, id, gateway, ref, filed_ref, currency, own_currency, gross, fee, has_fee_leg, lines,
    converted, is_summary, counts_from, earliest, due,
    CASE WHEN is_summary THEN 0 ELSE way END AS direction
FROM leftovers
WHERE NOT is_unpairable AND ref IN (SELECT ref FROM items GROUP BY ref HAVING count(*) > 1) AND (
    side = 'ledger' OR is_summary OR kind NOT IN ('hold', 'conversion') OR NOT EXISTS (
        FROM leftovers AS other
        WHERE other.side = 'gateway' AND other.kind NOT IN ('hold', 'conversion')
            AND other.gateway = leftovers.gateway AND other.ref = leftovers.ref
            AND other.currency = leftovers.currency
    )
)
