-- Halves of equal amount and `lot` pair one to one, oldest first. One row a pair.
CREATE MACRO equal_halves(halves) AS TABLE
SELECT min(no) FILTER (side = 'ledger') AS ledger_no, min(no) FILTER (side = 'gateway') AS line_no
FROM (
    SELECT *, row_number() OVER (
        PARTITION BY gateway, currency, gross, lot, side ORDER BY is_optional, "at", id
    ) AS turn
    FROM query_table(halves)
    WHERE lot IS NOT NULL
)
GROUP BY gateway, currency, gross, lot, turn
HAVING count(*) = 2
