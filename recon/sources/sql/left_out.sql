-- Which rows were neither taken nor held against the others, and why? One row a reason.
SELECT
    CASE
        WHEN role = 'left_out' THEN left_out
        WHEN states = 'total' THEN 'a total over several currencies'
        ELSE 'only a balance'
    END AS reason,
    count(*) AS rows
FROM read_raw
WHERE role = 'left_out' OR role = 'control' AND CASE
    WHEN states = 'total' THEN (SELECT count(DISTINCT currency) > 1 FROM read_rows)
    ELSE NOT list_contains(getvariable('read_used_balances'), source_row)
END
GROUP BY reason
ORDER BY min(source_row)
