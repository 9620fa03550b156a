-- What has become of each item of the bridges? One row an item, with the decision that settled it
-- or the day that it cleared. It reads the period's end in `end_items` and `end_rows`.
WITH carried AS (
    SELECT DISTINCT place, break_id, gateway, currency, external_ref FROM end_items WHERE was_open
),

-- An item that has met a counterpart of another amount is open still, under another id.
became AS (
    SELECT break_id, break_id AS later_id FROM carried
    UNION
    SELECT was.break_id, later.break_id
    FROM end_rows AS was JOIN outcomes AS later USING (side, row_id)
    WHERE is_open
    UNION
    SELECT was.break_id, later.break_id
    FROM end_rows AS was JOIN outcomes AS later USING (gateway, side, ref, is_summary)
    WHERE is_open AND is_summary
),

settled AS (
    SELECT
        break_id, decision,
        day_of(max(occurred_at) OVER (PARTITION BY decision, part)) AS last_item_on
    FROM cases LEFT JOIN decided USING (break_id)
),

fates AS (
    SELECT
        became.break_id, bool_or(decision IS NULL) AS is_open, max(decision) AS decision,
        max(last_item_on) AS last_item_on
    FROM became JOIN settled ON settled.break_id = later_id
    GROUP BY ALL
),

later_entries AS (
    SELECT
        name AS gateway, external_ref, corrected(corrects, memo) AS id, day_of(occurred_at) AS day
    FROM found_entries JOIN gateways ON account = clearing_account
),

later_lines AS (
    SELECT gateway, line_ref(kind, external_ref, payout_id) AS ref, day_of(reported_at) AS day
    FROM found_lines
),

-- The rows that may have cleared an item, the most telling first.
counterparts(break_id, rank, day) AS (
    SELECT carried.break_id, 1, deposited_on
    FROM carried JOIN payouts USING (gateway, currency)
    WHERE place = 'bank' AND payout_id = external_ref
    UNION ALL
    SELECT was.break_id, 1, booked_on FROM end_rows AS was JOIN outcomes USING (side, row_id)
    UNION ALL
    SELECT was.break_id, 1, day
    FROM end_rows AS was JOIN outcomes ON was.side = 'ledger' AND ledger_row = was.row_id
    UNION ALL
    SELECT was.break_id, 2, day
    FROM end_rows AS was JOIN outcomes AS later USING (gateway, ref)
    WHERE later.side <> was.side
    UNION ALL
    SELECT break_id, 2, day
    FROM end_rows JOIN later_lines USING (gateway, ref) WHERE side = 'ledger'
    UNION ALL
    SELECT break_id, 3, day FROM end_rows JOIN later_entries USING (gateway, id)
    UNION ALL
    SELECT break_id, 3, day FROM carried JOIN later_entries USING (gateway, external_ref)
    UNION ALL
    SELECT break_id, 4, day
    FROM carried JOIN later_lines ON later_lines.gateway = carried.gateway AND ref = external_ref
),

cleared AS (
    SELECT break_id, arg_min(day, (rank, day)) AS day
    FROM counterparts
    WHERE day > getvariable('last_day')
    GROUP BY ALL
)

SELECT
    place, gateway, currency, row, external_ref, id, break_id, item.day, amount, due,
    CASE WHEN is_open THEN 'open' WHEN was_open THEN 'cleared' END AS fate,
    CASE
        WHEN is_open OR NOT was_open THEN NULL
        WHEN fates.decision IS NULL THEN cleared.day
        WHEN last_item_on > getvariable('last_day') THEN last_item_on
        ELSE day_of(taken."at")
    END AS cleared_on,
    taken.decision, day_of(taken."at") AS decided_on, action, who, approved_by, why
FROM end_items AS item
LEFT JOIN fates USING (break_id)
LEFT JOIN cleared USING (break_id)
LEFT JOIN decisions AS taken ON taken.decision = coalesce(item.decision, fates.decision)
ORDER BY place DESC, gateway, currency, row, item.day, external_ref, id, break_id, amount
