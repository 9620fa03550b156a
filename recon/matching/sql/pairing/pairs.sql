-- Rule 1. Within a gateway, reference and currency, equal gross amounts pair one to one: those
-- within a window of each other first, then at any distance; oldest first, ties by id. One row a
-- pair.
WITH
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

near AS MATERIALIZED (FROM near_pairs(queues)),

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
