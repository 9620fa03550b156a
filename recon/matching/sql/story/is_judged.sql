-- Has anything been found that the run judges? An invoice's own entries are not enough, since its
-- payment may be under another reference.
SELECT count(*) > 0
FROM (
    SELECT unnest([external_ref, settlement_line_id]) AS text FROM found_lines
    UNION ALL
    SELECT unnest([ref, id]) FROM outcomes
    UNION ALL
    SELECT external_ref FROM cases
    UNION ALL
    SELECT payout_id FROM payout_facts
)
WHERE text IN (FROM asked_texts)
