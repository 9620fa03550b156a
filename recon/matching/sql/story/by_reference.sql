-- Is the id a reference or a payout? It is then in `asked_refs`, whose rows this counts.
INSERT INTO asked_refs
FROM (
    SELECT payout_id AS ref FROM payout_facts
    UNION ALL
    SELECT external_ref FROM cases
    UNION ALL
    SELECT ref FROM outcomes
    UNION ALL
    SELECT external_ref FROM found_lines
    UNION ALL
    SELECT external_ref FROM found_entries
)
WHERE ref = getvariable('asked')
LIMIT 1;

SELECT count(*) FROM asked_refs;
