-- Which matched items does the asked id name? One row an item. A reference names all of its own;
-- the id of a line, an entry or a transaction names that item and the one opposite it.
WITH paired AS (
    SELECT row_id, ledger_row, ref FROM story_items WHERE side = 'gateway' AND NOT is_summary
    UNION ALL
    SELECT row_id, ledger_row, NULL FROM story_pairs
),

pairs AS (
    SELECT
        line.gateway, line.settlement_line_id, entry.transaction_id,
        coalesce(paired.ref, line_ref(line.kind, line.external_ref, line.payout_id)) AS ref
    FROM paired
    JOIN story_lines AS line USING (row_id)
    JOIN story_entries AS entry ON entry.row_id = ledger_row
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
