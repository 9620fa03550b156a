-- Which halves have no equal? One row each. The ledger's take the `event` of the gateway's
-- conversion that they stand for: one with which they share a half, or else the only one left
-- within the window. `is_tied` says that both sides have that event.
WITH linked AS (
    SELECT entry.gateway, entry.event, min(line.event) AS line_event
    FROM conversion_pairs
    JOIN conversion_halves AS entry ON entry.no = ledger_no
    JOIN conversion_halves AS line ON line.no = line_no
    GROUP BY ALL
),

unpaired AS (
    FROM conversion_halves
    WHERE bucket = 'conversion'
        AND no NOT IN (SELECT unnest([ledger_no, line_no]) FROM conversion_pairs)
),

-- One entry may book the sum of several conversions, or undo another. So wherever the two sides'
-- running totals meet, all before that is explained.
totals AS (
    SELECT gateway, currency, side, day, sum(sum(gross)) OVER (
        PARTITION BY gateway, currency, side ORDER BY day
    ) AS total
    FROM unpaired
    WHERE NOT is_optional AND is_current
    GROUP BY gateway, currency, side, day
),

met AS (
    SELECT gateway, currency, side, max(day) AS met_on
    FROM (
        FROM totals
        QUALIFY (total = 0 AND side = 'ledger')
            OR count(DISTINCT side) OVER (PARTITION BY gateway, currency, total) = 2
    )
    GROUP BY ALL
),

leftovers AS (
    SELECT half.*
    FROM unpaired AS half LEFT JOIN met USING (gateway, currency, side)
    WHERE is_optional OR (is_current AND (day <= met_on) IS NOT TRUE)
),

loose AS MATERIALIZED (
    SELECT
        min(no) AS no, side, gateway AS lot, event, '' AS currency, 0 AS amount, min(day) AS day,
        min(earliest) AS first_day, max(due) AS last_day
    FROM leftovers
    WHERE NOT is_optional
        AND (gateway, event) NOT IN (SELECT (gateway, unnest([event, line_event])) FROM linked)
    GROUP BY side, gateway, event
),

wants AS (FROM loose WHERE side = 'gateway'),
offers AS (FROM loose WHERE side = 'ledger'),

ties AS (
    FROM linked
    UNION ALL
    SELECT offers.lot, offers.event, wants.event
    FROM unique_pairs(wants, offers)
    JOIN wants ON wants.no = want_no
    JOIN offers ON offers.no = offer_no
)

SELECT
    half.* REPLACE (coalesce(line_event, event) AS event),
    (gateway, coalesce(line_event, event)) IN (SELECT (gateway, line_event) FROM ties) AS is_tied
FROM leftovers AS half LEFT JOIN ties USING (gateway, event)
