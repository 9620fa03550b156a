-- Which movements and lines pair within a window of each other, oldest first? One row a pair.
-- `source` has each item's no, side, queue and place in it, and its day, earliest and due.
CREATE MACRO near_pairs(source) AS TABLE
WITH RECURSIVE
queued AS NOT MATERIALIZED (FROM query_table(source)),

line_days AS (
    SELECT queue, day, max(place) AS place FROM queued WHERE side = 'gateway' GROUP BY ALL
),

days AS MATERIALIZED (
    SELECT
        movement.*,
        row_number() OVER (PARTITION BY movement.queue ORDER BY movement.day) AS step,
        coalesce(too_old.place, 0) AS too_old,
        coalesce(in_reach.place, 0) AS in_reach
    FROM (
        SELECT queue, day, earliest, due, min(place) AS first_place, count(*) AS movements
        FROM queued WHERE side = 'ledger' GROUP BY ALL
    ) AS movement
    ASOF LEFT JOIN line_days AS too_old ON too_old.queue = movement.queue AND too_old.day < earliest
    ASOF LEFT JOIN line_days AS in_reach ON in_reach.queue = movement.queue AND in_reach.day <= due
),

-- Each day's movements take the oldest lines that are free and within their window. `taken` is how
-- far along the queue of lines that has come, so the walk has a step a day, not a step a row.
walk AS (
    SELECT queue, step, day, first_place, too_old AS skipped,
        least(too_old + movements, in_reach) AS taken
    FROM days
    WHERE step = 1
    UNION ALL
    SELECT
        days.queue, days.step, days.day, days.first_place, greatest(walk.taken, too_old),
        least(greatest(walk.taken, too_old) + movements, in_reach)
    FROM walk JOIN days ON days.queue = walk.queue AND days.step = walk.step + 1
)

SELECT movement.no AS ledger_no, line.no AS line_no
FROM (
    SELECT no, queue, skipped + place - first_place + 1 AS place, taken
    FROM queued JOIN walk USING (queue, day)
    WHERE side = 'ledger'
) AS movement
JOIN (FROM queued WHERE side = 'gateway') AS line USING (queue, place)
WHERE place <= taken
