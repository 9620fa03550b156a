-- The story's rows, confirmed on their text, and what became of them.
INSERT INTO asked_refs
SELECT DISTINCT external_ref
FROM story_lines
WHERE original_ref IN (FROM asked_refs) AND key_of(external_ref) IN (FROM story_family)
    AND external_ref IS NOT NULL;

CREATE OR REPLACE TABLE story_entries AS
WITH RECURSIVE
links AS (SELECT DISTINCT transaction_id, corrected(corrects, memo) AS corrects FROM story_entries),

chain(id) AS (
    SELECT transaction_id
    FROM story_entries
    WHERE external_ref IN (FROM asked_refs) OR transaction_id IN (FROM asked_ids)
    UNION
    SELECT CASE WHEN id = corrects THEN transaction_id ELSE corrects END
    FROM chain JOIN links ON id = corrects OR id = transaction_id
)

SELECT * EXCLUDE (gateway), occurred_at > getvariable('as_of') AS is_later
FROM story_entries
WHERE transaction_id IN (FROM chain)
ORDER BY occurred_at, transaction_id, ledger_entry_id;

CREATE OR REPLACE TABLE story_lines AS
SELECT *, reported_at > getvariable('as_of') AS is_later
FROM story_lines
WHERE external_ref IN (FROM asked_refs) OR settlement_line_id IN (FROM asked_ids)
    OR original_ref IN (FROM asked_refs)
    OR (kind = 'payout' AND payout_id IN (FROM asked_refs))
ORDER BY reported_at, settlement_line_id;

CREATE OR REPLACE TABLE story_items AS
WITH pairs AS (FROM rounded_pairs_of(story_ledger_index, story_line_index))

FROM outcomes
WHERE (side = 'ledger' AND row_id IN (SELECT row_id FROM story_entries))
    OR (side = 'gateway' AND row_id IN (SELECT row_id FROM story_lines))
    OR (row_id IS NULL AND ref IN (FROM asked_refs))
UNION ALL BY NAME
FROM rounded_outcomes(pairs, story_entries, story_lines);

CREATE OR REPLACE TABLE story_outcomes AS
SELECT bucket, rule, break_id FROM story_items
UNION ALL
SELECT 'matched', 'equal', NULL
FROM story_lines AS line
WHERE NOT is_later AND gateway NOT IN getvariable('summary_gateways')
    AND row_id NOT IN (SELECT row_id FROM story_items WHERE side = 'gateway' AND row_id IS NOT NULL)
UNION ALL
SELECT bucket, rule, break_id
FROM outcomes AS summed
JOIN story_lines AS line USING (gateway, currency, kind)
WHERE summed.is_summary AND summed.row_id IS NULL AND summed.day = day_of(reported_at)
    AND summed.payout_id IS NOT DISTINCT FROM line.payout_id;

CREATE OR REPLACE TABLE story_explained AS
FROM outcomes WHERE NOT is_open AND break_id IN (SELECT break_id FROM story_outcomes)
UNION ALL BY NAME
FROM story_items WHERE key IS NULL;

CREATE OR REPLACE TABLE story_cases AS
FROM cases
WHERE break_id IN (SELECT break_id FROM story_outcomes) OR break_id = getvariable('asked')
    OR (external_ref IN (FROM asked_refs) AND bucket <> 'other_bank_line')
    OR line_id IN (SELECT settlement_line_id FROM story_lines UNION ALL FROM asked_ids)
UNION ALL BY NAME
FROM cases_of(story_explained);
