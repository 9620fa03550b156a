-- What waits for its other side, in words.
WITH waiting AS (FROM open_cases SEMI JOIN (FROM known_buckets WHERE is_waiting) USING (bucket))

SELECT * EXCLUDE (is_break, detail, state) FROM worded(waiting)
