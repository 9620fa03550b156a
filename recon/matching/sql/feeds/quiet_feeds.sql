-- Which feeds have been silent for longer than their rhythm and a window explain? One row a feed.
--
-- Unless it is set, the rhythm is twice the longest of the last 20 pauses, or that and 14 days if
-- less. A feed that has yet to show five pauses gets at least 31 days.
WITH days AS (
    SELECT 'ledger' AS feed, NULL AS gateway, day FROM ledger_totals
    UNION
    SELECT 'gateway', feed, day FROM line_totals
    UNION
    SELECT 'bank', NULL, booked_on FROM bank_rows
),

reaches AS (
    SELECT 'ledger' AS feed, NULL AS gateway, max(ledger_reach) AS reach,
        getvariable('ledger_every_days')::INTEGER AS every_days
    FROM feeds
    UNION ALL
    SELECT 'gateway', gateway, gateway_reach, expected_every_days
    FROM feeds JOIN gateways ON gateway = name
    UNION ALL
    SELECT 'bank', NULL, max(last_day), getvariable('bank_every_days')::INTEGER FROM bank_reach
),

pauses AS (
    SELECT reaches.*, day - lag(day) OVER (own ORDER BY day) AS pause
    FROM reaches
    JOIN days ON days.feed = reaches.feed AND days.gateway IS NOT DISTINCT FROM reaches.gateway
    WHERE day <= reach
    WINDOW own AS (PARTITION BY reaches.feed, reaches.gateway)
    QUALIFY row_number() OVER (own ORDER BY day DESC) <= 20
)

SELECT feed, gateway, reach, coalesce(every_days, greatest(
    max(pause) + least(max(pause), 14), if(count(pause) < 5, 31, 0)
))::INTEGER AS rhythm_days
FROM pauses
GROUP BY feed, gateway, reach, every_days
HAVING reach + rhythm_days < (
    SELECT min(earliest) FROM calendar
    WHERE day = getvariable('today')
        AND calendar.gateway = coalesce(pauses.gateway, calendar.gateway)
)
