-- Under which references and transactions are the rows that have these ids?
DELETE FROM story_entries
WHERE ledger_entry_id NOT IN (FROM asked_ids) AND transaction_id NOT IN (FROM asked_ids);
DELETE FROM story_lines
WHERE settlement_line_id NOT IN (FROM asked_ids)
    AND original_ref IS DISTINCT FROM getvariable('asked')
    AND row_id NOT IN (FROM asked_lines);

INSERT INTO asked_ids SELECT transaction_id FROM story_entries;
INSERT INTO asked_ids SELECT settlement_line_id FROM story_lines;
INSERT INTO asked_refs
SELECT ref FROM (
    SELECT external_ref AS ref FROM story_entries
    UNION
    SELECT line_ref(kind, external_ref, payout_id) FROM story_lines
    UNION
    SELECT ref FROM outcomes WHERE id IN (FROM asked_ids)
    UNION
    SELECT payout_id FROM payout_facts WHERE bank_line_id IN (FROM asked_ids)
)
WHERE ref IS NOT NULL;

SELECT (SELECT count(*) FROM story_entries) + (SELECT count(*) FROM story_lines) + count(*)
FROM asked_refs;
