-- How many breaks are open? One row a bucket and age in days.
SELECT bucket, getvariable('today') - day_of(occurred_at) AS age_days, count(*) AS breaks
FROM known_breaks
GROUP BY ALL
