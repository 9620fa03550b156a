-- What did a later review find had become of an intent? Adds its one late result.
INSERT INTO late_results (intent, at_ms, status, direction, detail)
VALUES (:intent, :at_ms, :status, :direction, :detail);
