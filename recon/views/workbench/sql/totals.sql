-- What do the chosen cases come to? One row a currency. Differences that cancel are still at stake.
SELECT
    currency, count(*) AS cases, sum(difference) AS difference,
    sum(abs(difference::HUGEINT)) AS unsigned
FROM case_differences
WHERE break_id IN (SELECT unnest(getvariable('workbench_picked')))
GROUP BY currency
ORDER BY currency
