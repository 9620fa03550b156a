-- How many of the queue's breaks are dated in or before a period? One row a bucket.
SELECT bucket, count(*) AS breaks FROM known_breaks WHERE occurred_at <= $ends_at GROUP BY bucket
