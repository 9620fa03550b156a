-- How long have the breaks been open? One row an age in days and currency.
SELECT age_days, currency, count(*) AS breaks, sum(abs(difference::HUGEINT)) AS amount
FROM breaks
GROUP BY ALL
