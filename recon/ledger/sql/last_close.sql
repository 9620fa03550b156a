-- At which instant does the newest closed period end (SQLite)? At most one row.
SELECT json_extract(body, '$.ends_at')
FROM events
WHERE kind = 'close' AND seq <= :upto
ORDER BY seq DESC
LIMIT 1
