-- Is this a reference, a payout, or a case's id? One row a reference or id to look for.
CREATE OR REPLACE TABLE asked_refs AS
SELECT getvariable('asked') AS ref
WHERE EXISTS (FROM line_index WHERE key = getvariable('asked_key'))
    OR EXISTS (FROM ledger_index WHERE key = getvariable('asked_key'))
    OR EXISTS (FROM edges WHERE other = getvariable('asked_key'))
    OR EXISTS (FROM payout_facts WHERE payout_id = getvariable('asked'))
    OR EXISTS (FROM cases WHERE external_ref = getvariable('asked'))
    OR EXISTS (FROM outcomes WHERE ref = getvariable('asked'))
UNION
SELECT external_ref FROM cases WHERE break_id = getvariable('asked') AND bucket <> 'other_bank_line'
UNION
SELECT ref FROM outcomes WHERE break_id = getvariable('asked');

CREATE OR REPLACE TABLE asked_ids AS
SELECT getvariable('asked') AS id
UNION
SELECT unnest([transaction_id, line_id]) FROM cases WHERE break_id = getvariable('asked');

CREATE OR REPLACE TABLE asked_lines AS
SELECT row_id
FROM outcomes WHERE break_id = getvariable('asked') AND side = 'gateway' AND row_id IS NOT NULL;

DELETE FROM asked_refs WHERE ref IS NULL;
DELETE FROM asked_ids WHERE id IS NULL;
SELECT count(*) FROM asked_refs;
