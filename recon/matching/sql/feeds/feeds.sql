-- How far does each side's feed reach? One row a gateway.
WITH ledger_days AS (
    -- The legs of one transaction count as one row.
    SELECT 'ledger' AS feed, day, max(entries) AS rows FROM ledger_totals GROUP BY day
),

line_days AS (SELECT feed, day, sum(lines) AS rows FROM line_totals GROUP BY feed, day)

SELECT
    name AS gateway,
    greatest(getvariable('ledger_through')::DATE, (SELECT reach FROM reach_of(ledger_days)))
        AS ledger_reach,
    greatest(through, lines.reach) AS gateway_reach
FROM gateways
LEFT JOIN reach_of(line_days) AS lines ON lines.feed = name
