-- Which amounts does the `conversion` row not explain? One row a half, once its event is overdue.
--
-- What the ledger converts by itself may be of the sales that it kept in their own currency, up to
-- what the gateway made of all those. Only the excess counts.
WITH room AS (
    SELECT gateway, currency, sum(least(gross, 0)) AS least_gross, sum(greatest(gross, 0)) AS most
    FROM leftover_halves
    WHERE is_optional AND NOT is_tied
    GROUP BY ALL
),

running AS (
    SELECT
        half.*, most IS NOT NULL AS has_room,
        sum(gross) OVER (PARTITION BY gateway, currency ORDER BY "at", id) AS total,
        total - greatest(least(total, coalesce(most, 0)), coalesce(least_gross, 0)) AS excess
    FROM leftover_halves AS half LEFT JOIN room USING (gateway, currency)
    WHERE side = 'ledger' AND NOT is_tied
),

differing AS (
    SELECT * REPLACE (excess - lag(excess, 1, 0) OVER (feed ORDER BY "at", id) AS gross),
        CASE WHEN has_room THEN 'excess' END AS detail
    FROM running
    WINDOW feed AS (PARTITION BY gateway, currency)
    QUALIFY arg_max(excess, ("at", id)) OVER feed <> 0
    UNION ALL BY NAME
    SELECT half.*, CASE WHEN is_alone AND NOT is_tied THEN 'alone' END AS detail
    FROM leftover_halves AS half JOIN gateways ON gateway = name
    WHERE is_tied OR (side = 'gateway' AND NOT is_optional)
    WINDOW both_sides AS (PARTITION BY gateway, event, currency)
    -- A sale's own conversion has the leeway that the sale would have had.
    QUALIFY NOT bool_or(is_optional) OVER both_sides
        OR abs(sum(if(side = 'ledger', gross, -gross)) OVER both_sides) * 100000000
            > greatest(100000000, fx_tolerance * max(abs(gross)) OVER both_sides)
    UNION ALL BY NAME
    -- Both sides may have the same single half.
    SELECT * REPLACE (unnest(['ledger', 'gateway']) AS side), 'alone' AS detail
    FROM conversion_halves
    WHERE is_alone AND bucket = 'matched' AND is_current
        AND no NOT IN (SELECT line_no FROM conversion_pairs)
)

SELECT
    name_of([gateway, 'conversion', event]) AS break_id, 'conversion_mismatch' AS bucket,
    'conversion' AS taken_from, gateway, side, id, ref, currency, gross::BIGINT AS gross, "at", due,
    detail
FROM differing JOIN feeds USING (gateway)
WHERE gross <> 0
QUALIFY bool_and((
    getvariable('today') > due AND CASE
        WHEN side = 'ledger' OR detail = 'alone' THEN gateway_reach ELSE ledger_reach
    END >= due
) IS TRUE) OVER (PARTITION BY gateway, event)
