-- A bank movement whose reference no line has takes that of the one payout, or failed payout, of
-- its amount within the window. Any other does the same with a hold. One row a movement that does.
WITH wants AS MATERIALIZED (
    SELECT
        row_number() OVER () AS no, line.gateway, (line.gateway, kind <> 'hold') AS lot,
        line.currency, line.gross AS amount,
        line.row_id, kind, coalesce(line.ref, line.id) AS ref, earliest, due,
        coalesce(payout.booked_from, earliest) AS first_day,
        coalesce(payout.booked_by, due) AS last_day
    FROM gateway_lines AS line
    JOIN calendar USING (gateway, day)
    LEFT JOIN line_aliases AS alias USING (row_id)
    LEFT JOIN payout_windows AS payout
        ON kind = 'payout' AND payout.gateway = line.gateway AND payout.currency = line.currency
        AND payout.payout_id = line.payout_id
    WHERE (
        kind = 'payout' OR line.row_id IN (SELECT row_id FROM failed_payouts)
        OR (kind = 'hold' AND line.gateway NOT IN getvariable('summary_gateways'))
    ) AND NOT EXISTS (
        FROM movements
        WHERE gateway = line.gateway AND ref = coalesce(alias.ref, line.ref) AND gross <> 0
            AND (is_banked OR gateway NOT IN getvariable('summary_gateways'))
    )
    QUALIFY line.ref IS NULL OR row_number() OVER (
        PARTITION BY line.gateway, line.ref, line.currency, line.gross ORDER BY line.at, line.id
    ) = 1
),

copies AS MATERIALIZED (
    SELECT no, (gateway, is_banked) AS lot, currency, gross AS amount, day
    FROM movements AS movement
    WHERE gross <> 0 AND (is_banked OR gross IN (SELECT amount FROM wants WHERE kind = 'hold'))
        AND NOT EXISTS (
            SELECT 1 FROM gateway_lines AS line LEFT JOIN line_aliases USING (row_id)
            WHERE line.gateway = movement.gateway
                AND coalesce(line_aliases.ref, line.ref) = movement.ref
        )
        AND NOT EXISTS (
            FROM payout_sums WHERE gateway = movement.gateway AND payout_id = movement.ref
        )
        -- An entry and its reversal under one journal number are no candidates.
        AND NOT EXISTS (
            FROM movements AS undo
            WHERE undo.is_banked AND movement.is_banked
                AND undo.gateway = movement.gateway AND undo.ref = movement.ref
                AND undo.gross = -movement.gross
                AND undo.gross NOT IN (SELECT gross FROM failed_payouts)
                AND movement.gross NOT IN (SELECT gross FROM failed_payouts)
        )
),

-- Equal entries of one day are one candidate, booked twice.
offers AS (SELECT min(no) AS no, lot, currency, amount, day FROM copies GROUP BY ALL),

-- First around the day that it left, and only then up to its arrival.
near_wants AS (SELECT * REPLACE (earliest AS first_day, due AS last_day) FROM wants),
near AS MATERIALIZED (FROM unique_pairs(near_wants, offers)),
far_wants AS (FROM wants WHERE no NOT IN (SELECT want_no FROM near)),
far_offers AS (FROM offers WHERE no NOT IN (SELECT offer_no FROM near)),

found AS (
    SELECT
        movement.row_id, wants.ref, wants.gateway, movement.ref AS own_ref,
        CASE WHEN kind <> 'payout' THEN wants.row_id END AS line_row
    FROM (FROM near UNION ALL FROM unique_pairs(far_wants, far_offers))
    JOIN offers ON offers.no = offer_no
    JOIN copies USING (lot, currency, amount, day)
    JOIN movements AS movement ON movement.no = copies.no
    JOIN wants ON wants.no = want_no
)

SELECT row_id, ref, line_row FROM found
UNION ALL
-- Fees booked apart, under the same journal number, follow it.
SELECT movement.row_id, min(found.ref), NULL
FROM movements AS movement
JOIN found ON found.gateway = movement.gateway AND found.own_ref = movement.ref
WHERE movement.gross = 0 AND movement.row_id NOT IN (SELECT row_id FROM found)
GROUP BY movement.row_id
HAVING count(*) = 1
