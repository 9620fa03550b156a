-- Rule 1. Within a gateway, reference and currency, equal gross amounts pair one to one: those
-- within a window of each other first, then at any distance; oldest first, ties by id. One row a
-- pair.
WITH RECURSIVE
pairable AS NOT MATERIALIZED (FROM items WHERE gross <> 0 AND NOT is_unpairable AND NOT is_summary),

equals AS MATERIALIZED (
    SELECT
        gateway, ref, currency, gross, count(*) AS size,
        min(CASE WHEN side = 'ledger' THEN no END) AS ledger_no,
        min(CASE WHEN side = 'gateway' THEN no END) AS line_no
    FROM pairable
    GROUP BY ALL
    HAVING ledger_no IS NOT NULL AND line_no IS NOT NULL
),

-- Where there is a choice, each side forms a queue.
queues AS MATERIALIZED (
    SELECT
        no, side, ledger_no AS queue, day, earliest, due,
        row_number() OVER (PARTITION BY ledger_no, side ORDER BY "at", id) AS place
    FROM pairable
    JOIN (FROM equals WHERE size > 2) USING (gateway, ref, currency, gross)
),

line_days AS (
    SELECT queue, day, max(place) AS place FROM queues WHERE side = 'gateway' GROUP BY ALL
),

days AS MATERIALIZED (
    SELECT
        movement.*,
        row_number() OVER (PARTITION BY movement.queue ORDER BY movement.day) AS step,
        coalesce(too_old.place, 0) AS too_old,
        coalesce(in_reach.place, 0) AS in_reach
    FROM (
        SELECT queue, day, earliest, due, min(place) AS first_place, count(*) AS movements
        FROM queues WHERE side = 'ledger' GROUP BY ALL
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
),

near AS (
    SELECT movement.no AS ledger_no, line.no AS line_no
    FROM (
        SELECT no, queue, skipped + place - first_place + 1 AS place, taken
        FROM queues JOIN walk USING (queue, day)
        WHERE side = 'ledger'
    ) AS movement
    JOIN (FROM queues WHERE side = 'gateway') AS line USING (queue, place)
    WHERE place <= taken
),

rest AS (
    SELECT no, side, queue, row_number() OVER (PARTITION BY queue, side ORDER BY place) AS place
    FROM queues
    WHERE no NOT IN (SELECT unnest([ledger_no, line_no]) FROM near)
)

SELECT ledger_no, line_no FROM equals WHERE size = 2
UNION ALL
FROM near
UNION ALL
SELECT movement.no, line.no
FROM (FROM rest WHERE side = 'ledger') AS movement
JOIN (FROM rest WHERE side = 'gateway') AS line USING (queue, place)
