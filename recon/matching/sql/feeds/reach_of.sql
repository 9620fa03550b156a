-- To which day do a feed's rows reach? `days` has feed, day and rows. A row that is alone on its
-- day and far past the one before, by the feed's own rhythm, may be misdated, so it does not count.
CREATE MACRO reach_of(days) AS TABLE
WITH spaced AS (
    SELECT *, day - lag(day) OVER (PARTITION BY feed ORDER BY day) AS gap FROM query_table(days)
),

judged AS (
    SELECT *, quantile_disc(gap, 0.5) OVER (
        PARTITION BY feed ORDER BY day ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
    ) AS usual_gap
    FROM spaced
)

SELECT feed, max(day) AS reach
FROM judged
WHERE rows > 1 OR coalesce(gap, 0) <= greatest(14, coalesce(3 * usual_gap, 31))
GROUP BY feed
