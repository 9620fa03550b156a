-- Which matched items does the asked id name? One row an item. A reference names all of its own;
-- the id of a line, an entry or a transaction names that item and the one opposite it.
WITH pairs AS (
    SELECT
        gateway, settlement_line_id, transaction_id,
        coalesce(item.ref, line_ref(line.kind, line.external_ref, line.payout_id)) AS ref
    FROM story_lines AS line
    JOIN matches USING (gateway, settlement_line_id)
    LEFT JOIN (FROM story_items WHERE side = 'gateway') AS item USING (row_id)
    WHERE item.is_summary IS NOT TRUE
)

SELECT DISTINCT
    unnest(['ledger', 'gateway']) AS side, gateway,
    unnest([transaction_id, settlement_line_id]) AS id,
    ref AS external_ref
FROM pairs
WHERE getvariable('asked') IN (ref, settlement_line_id, transaction_id)
    OR transaction_id IN (
        SELECT transaction_id FROM story_entries WHERE ledger_entry_id = getvariable('asked')
    )
    OR settlement_line_id IN (SELECT line_id FROM cases WHERE break_id = getvariable('asked'))
ORDER BY ALL
