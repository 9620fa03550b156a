-- Which references have two rows on one side in one direction? One row each. Joining those could
-- take quadratic time.
WITH booked AS (SELECT way_of(ref_hash, gross) AS way FROM live_movements),
reported AS (SELECT way_of(ref_hash, amount) AS way FROM live_lines),

repeated AS (
    FROM booked QUALIFY way = lag(way) OVER (ORDER BY way)
    UNION
    FROM reported QUALIFY way = lag(way) OVER (ORDER BY way)
)

SELECT DISTINCT way >> 1 << 1 AS ref_hash FROM repeated
