-- Which events of these kinds lie in a stretch of the journal (SQLite)? One row an event.
SELECT seq, kind, at, body
FROM events
WHERE kind IN (SELECT value FROM json_each(:kinds))
    AND seq > :after AND (:upto IS NULL OR seq <= :upto)
ORDER BY seq
