-- Which events of these kinds lie in a stretch of the journal (SQLite)? One row an event.
SELECT seq, kind, at, body, tally, digest
FROM events
WHERE kind IN (SELECT value FROM json_each(:kinds)) AND seq > :after AND seq <= :upto
ORDER BY seq
