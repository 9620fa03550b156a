-- Which matched items lie too far apart in time? One row a break.
--
-- Items that were judged as one are as near as their nearest two, so a late correction is no fault.
-- A payout may be booked up to its arrival. Nothing can be booked in a closed period any more, so a
-- row that came after the other's period was closed is rightly dated later.
WITH agreeing AS (
    SELECT no, together FROM verdicts JOIN known_buckets USING (bucket) WHERE agrees
    UNION ALL
    SELECT no, together FROM conversion_dates
),

sides AS (
    SELECT
        together, side, gateway, min(ref) AS ref, min(currency) AS currency, sum(gross) AS gross,
        min(id) AS id, min(kind) AS kind, min(payout_id) AS payout_id, min("at") AS "at",
        min(day) AS first_day, max(if(is_far, day, greatest(day, counts_from))) AS last_day,
        max(if(is_far, day, due)) AS due,
        coalesce(arg_min_null(part_of(row_id), (day, id)), 0) AS part
    FROM (
        -- A payout's arrival is no excuse if it is itself that far from the payout.
        SELECT item.*, kind = 'payout' AND counts_from > day + max_lag_days AS is_far
        FROM gross_items AS item JOIN gateways ON gateway = name
    )
    JOIN agreeing USING (no)
    GROUP BY together, side, gateway
),

apart AS (
    SELECT together, earlier.at, earlier.due
    FROM sides AS earlier
    JOIN sides AS later USING (together, gateway)
    JOIN gateways ON gateway = name
    LEFT JOIN late_parts ON late_parts.part = later.part
    WHERE later.first_day > greatest(earlier.last_day + max_lag_days, earlier.due)
        AND earlier.last_day > greatest(closed_to, getvariable('start') - 1)
)

SELECT
    name_of([gateway, 'dates', line.ref, line.currency, entry.id, line.id]) AS break_id, gateway,
    line.ref AS external_ref, 'misdated' AS bucket, line.currency, 0 AS difference,
    entry.gross AS ledger_amount, line.gross AS gateway_amount, apart.at AS occurred_at, apart.due,
    entry.id AS transaction_id, line.id AS line_id, line.payout_id, line.kind,
    concat(entry.first_day, '/', line.first_day) AS detail,
    concat_ws(' ', line.gross, detail) AS state
FROM apart
JOIN (FROM sides WHERE side = 'ledger') AS entry USING (together)
JOIN (FROM sides WHERE side = 'gateway') AS line USING (together, gateway)
