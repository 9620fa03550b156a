-- How has rounding residue built up? One row a point on a gateway and currency's line. A long
-- history is thinned to $points of them.
WITH running AS (
    SELECT
        gateway,
        currency,
        day,
        sum(residue) OVER so_far AS residue,
        sum(items) OVER so_far AS items,
        ntile($points) OVER so_far AS point
    FROM fx_residue
    WINDOW so_far AS (PARTITION BY gateway, currency ORDER BY day)
)

SELECT gateway, currency, day, residue, items
FROM running
QUALIFY day = max(day) OVER (PARTITION BY gateway, currency, point)
ORDER BY gateway, currency, day
