-- Which movements run the wrong way? One row a movement that is all that the ledger has under its
-- reference, opposite to its only line, and overdue. The two are then judged as one. A sale with no
-- line and a refund of it with no entry look the same, and are two faults.
SELECT min(no) FILTER (side = 'ledger') AS no, true AS is_opposite
FROM listed_items
LEFT JOIN counterparts USING (no)
JOIN feeds USING (gateway)
LEFT JOIN (
    SELECT 'gateway' AS side, row_id, true AS refunds_its_reference
    FROM reported_lines WHERE kind = 'refund' AND gross < 0 AND coalesce(original_ref, ref) = ref
) USING (side, row_id)
WHERE (gross <> 0 OR folded) AND NOT is_summary
    AND (NOT is_unpairable OR counterpart_ref IS NOT NULL)
GROUP BY gateway, coalesce(counterpart_ref, ref), currency
HAVING count(*) = 2 AND min(side) <> max(side) AND min(way) = -max(way)
    AND count(refunds_its_reference) = 0 AND NOT bool_or(no IN (FROM decided_items))
    AND bool_and(getvariable('today') > due AND least(ledger_reach, gateway_reach) >= due)
    AND (
        count(*) FILTER (kind = 'payout') = 2
        OR abs(sum(gross)) IN (0, if(getvariable('is_extract'), abs(sum(fee)), 0))
    )
