-- What became of an intent? Adds its one result.
INSERT INTO results (intent, at_ms, status, direction, detail)
VALUES (:intent, :at_ms, :status, :direction, :detail);
