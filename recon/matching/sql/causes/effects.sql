-- By how much does each break say that the gateway's lines are off? One row a break, currency and
-- reading: the break's own rows, or all that are open under its reference.
WITH sides AS (
    SELECT
        break_id, gateway, own_currency AS currency, item.ref, item.payout_id, rank,
        if(side = 'gateway', own_gross, -own_gross) AS gross,
        if(side = 'gateway', fee, -fee) AS fee, if(side = 'gateway', fee, 0) AS line_fee
    FROM open_items AS item JOIN ranked_breaks USING (break_id, gateway)
    UNION ALL
    SELECT
        break_id, gateway, half.currency, half.ref, NULL, rank,
        if(side = 'gateway', gross, -gross), 0, 0
    FROM unexplained AS half JOIN ranked_breaks USING (break_id, gateway)
),

summed AS (
    SELECT
        arg_min(break_id, rank) AS break_id, gateway, currency, min(ref) AS ref,
        min(payout_id) AS payout_id, sum(COLUMNS('^(gross|fee|line_fee)$'))
    FROM sides
    GROUP BY gateway, currency, GROUPING SETS ((sides.break_id), (coalesce(ref, sides.break_id)))
),

-- A summary journal that is off no longer shows which reserves it booked.
held AS (
    SELECT gateway, currency, name AS ref, sum(gross) AS held
    FROM (SELECT *, unnest([payout_id, day::VARCHAR]) AS name FROM outcomes WHERE bucket = 'held')
    GROUP BY ALL
)

SELECT DISTINCT summed.*, held FROM summed LEFT JOIN held USING (gateway, currency, ref)
