-- Which feeds keep items waiting past their due day? One row a feed.
SELECT
    waits_on,
    CASE WHEN waits_on = 'gateway' THEN gateway END AS gateway,
    count(*) AS items,
    max(due) AS needed,
    max(CASE waits_on WHEN 'gateway' THEN gateway_reach WHEN 'ledger' THEN ledger_reach END)
        AS reach
FROM open_cases JOIN feeds USING (gateway)
WHERE waits_on IS NOT NULL
GROUP BY ALL
ORDER BY ALL
