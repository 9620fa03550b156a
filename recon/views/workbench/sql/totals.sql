-- What do the chosen cases come to? One row a currency.
SELECT
    currency, count(*) AS cases, sum(difference) AS difference,
    min(coalesce(external_ref, break_id), 3) AS names
FROM cases
WHERE break_id IN (SELECT unnest(getvariable('workbench_picked')))
GROUP BY currency
ORDER BY currency
