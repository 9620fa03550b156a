-- Which matched items does the asked id name? One row an item. A reference names all of its own;
-- the id of a line, an entry or a transaction names that item and the one opposite it.
WITH judged AS (
    FROM outcomes
    WHERE (side = 'gateway' AND row_id IN (SELECT row_id FROM story_lines))
        OR (side = 'ledger' AND row_id IN (SELECT row_id FROM story_entries))
),

-- A line with no outcome of its own is half of a plain pair: the one transaction under its
-- reference.
pairs AS (
    SELECT
        line.gateway, line.settlement_line_id, entry.transaction_id,
        coalesce(judged.ref, line_ref(line.kind, line.external_ref, line.payout_id)) AS ref
    FROM story_lines AS line
    LEFT JOIN judged ON judged.side = 'gateway' AND judged.row_id = line.row_id
    JOIN gateway_accounts AS own ON own.gateway = line.gateway
    JOIN story_entries AS entry
        ON entry.row_id = judged.ledger_row OR (
            judged.row_id IS NULL AND entry.external_ref = line.external_ref
            AND entry.account = own.account AND line.gateway NOT IN getvariable('summary_gateways')
        )
    WHERE NOT line.is_later AND NOT entry.is_later AND NOT coalesce(judged.is_summary, false)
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
