-- Under which references and transactions are the rows that have these ids? Counts what it finds.
CREATE OR REPLACE TABLE named_rows AS
SELECT transaction_id AS id, external_ref AS ref
FROM found_entries
WHERE ledger_entry_id IN (FROM asked_ids) OR transaction_id IN (FROM asked_ids)
UNION
SELECT settlement_line_id, line_ref(kind, external_ref, payout_id)
FROM found_lines
WHERE settlement_line_id IN (FROM asked_ids) OR original_ref = getvariable('asked');

INSERT INTO asked_ids SELECT id FROM named_rows;
INSERT INTO asked_refs
FROM (
    SELECT ref FROM named_rows
    UNION
    SELECT ref FROM outcomes WHERE id IN (FROM asked_ids)
    UNION
    SELECT payout_id FROM payout_facts WHERE bank_line_id IN (FROM asked_ids)
)
WHERE ref IS NOT NULL;

SELECT (SELECT count(*) FROM named_rows) + count(*) FROM asked_refs;
