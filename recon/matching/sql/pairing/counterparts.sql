-- Which overdue movements stand for a line that has another reference, although something about
-- them is wrong? One row a movement, with the line's reference. The rules then say what is wrong.
--
-- A payout or a hold is often booked under a journal number. With no equal in its window it takes
-- the only movement there that differs just in sign, currency or account; else the only one that
-- differs just in its date, and by too much; else the only other transfer there, or for a hold the
-- only entry of its day with a slip in its amount.
WITH overdue AS (
    SELECT item.*, max_lag_days, (
        item.kind = 'payout' OR row_id IN (SELECT row_id FROM failed_payouts) AND side = 'gateway'
    ) IS TRUE AS is_transfer
    FROM listed_items AS item
    ANTI JOIN decided_items USING (no)
    JOIN feeds USING (gateway)
    JOIN gateways ON gateway = name
    WHERE getvariable('today') > due AND least(ledger_reach, gateway_reach) >= due
        AND is_current AND gross <> 0 AND NOT is_summary AND is_exchange IS NOT TRUE
        AND (NOT is_unpairable OR ref IS NULL)
),

both_sides AS (
    SELECT gateway, ref FROM listed_items WHERE gross <> 0 AND NOT is_summary GROUP BY ALL
    HAVING min(side) <> max(side) OR sum(gross) = 0
),

lines AS MATERIALIZED (
    FROM overdue ANTI JOIN both_sides USING (gateway, ref)
    WHERE side = 'gateway' AND (is_transfer OR kind = 'hold') AND ref IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY gateway, ref, currency ORDER BY "at", id) = 1
),

entries AS MATERIALIZED (
    FROM overdue ANTI JOIN both_sides USING (gateway, ref)
    WHERE side = 'ledger' AND NOT EXISTS (
        FROM payout_sums WHERE gateway = overdue.gateway AND payout_id = overdue.ref
    )
),

candidates AS (
    SELECT entry.no, line.no AS line_no, line.ref,
        if(entry.day BETWEEN least(line.day, line.earliest) AND line.due, 1, 2) AS doubt
    FROM lines AS line
    JOIN entries AS entry ON entry.gateway = line.gateway AND abs(entry.gross) = abs(line.gross)
    WHERE (doubt = 1 OR abs(entry.day - line.day) > line.max_lag_days)
        AND (doubt = 2)::INT + (entry.gross <> line.gross)::INT
            + (entry.currency <> line.currency)::INT + (entry.is_transfer <> line.is_transfer)::INT
            = 1
    UNION ALL
    SELECT entry.no, line.no, line.ref, 3
    FROM (FROM lines WHERE is_transfer) AS line
    JOIN (FROM entries WHERE is_transfer) AS entry USING (gateway, currency)
    WHERE entry.day BETWEEN least(line.day, line.earliest) AND line.due
    UNION ALL
    SELECT entry.no, line.no, line.ref, 3
    FROM (FROM lines WHERE NOT is_transfer) AS line
    JOIN (FROM entries WHERE NOT is_transfer) AS entry USING (gateway, currency, day)
    WHERE abs(entry.gross::HUGEINT - line.gross) < abs(line.gross) // 10
        OR entry.gross = line.gross::HUGEINT * 100 OR line.gross = entry.gross::HUGEINT * 100
),

best AS (
    FROM candidates
    QUALIFY doubt = min(doubt) OVER (PARTITION BY no)
        AND doubt = min(doubt) OVER (PARTITION BY line_no)
)

SELECT no, ref AS counterpart_ref
FROM best
QUALIFY count(*) OVER (PARTITION BY no) = 1 AND count(*) OVER (PARTITION BY line_no) = 1
