-- What stands in the way of the close? One row a kind of break, or a feed that items wait on.
SELECT
    CASE WHEN is_break THEN bucket END AS bucket,
    waits_on,
    CASE WHEN waits_on = 'gateway' THEN gateway END AS gateway,
    count(*) AS items,
    max(due) AS needed,
    min_by(coalesce(external_ref, break_id), (occurred_at, break_id), 3) AS first_names
FROM open_cases
WHERE (is_break OR waits_on IS NOT NULL) AND occurred_at <= getvariable('ends_at')
GROUP BY ALL
ORDER BY waits_on NULLS FIRST, items DESC, bucket, gateway
