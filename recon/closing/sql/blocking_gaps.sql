-- Which bank statements are missing before the period's end? One row a gap.
SELECT first_day, last_day
FROM statement_gaps
WHERE first_day < getvariable('period_end')
ORDER BY first_day
