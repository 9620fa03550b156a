-- Which rows may have one of these ids, or stand behind this charge? Their text decides next.
INSERT INTO asked_lines
SELECT row_id
FROM rounded_pairs
WHERE starts_with(getvariable('asked'), 'brk_') AND break_id = getvariable('asked');

CREATE OR REPLACE TABLE wanted_entries AS
WITH named AS MATERIALIZED (FROM ledger_index WHERE node IN (SELECT hash(id) FROM asked_ids))
SELECT row_id FROM entry_ids WHERE id_hash IN (SELECT hash(id) FROM asked_ids)
UNION ALL
SELECT row_id FROM legs_of(named);

CREATE OR REPLACE TABLE wanted_lines AS
SELECT row_id FROM line_ids WHERE id_hash IN (SELECT hash(id) FROM asked_ids)
UNION ALL
SELECT row_id FROM line_index WHERE original_key = getvariable('asked_key')
UNION ALL
FROM asked_lines;
