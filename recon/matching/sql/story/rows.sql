-- What became of the story's rows? `story_outcomes` has one row a verdict on some of them.
CREATE OR REPLACE TABLE story_entries AS
SELECT * EXCLUDE (gateway), occurred_at > getvariable('as_of') AS is_later
FROM story_entries
ORDER BY occurred_at, transaction_id, ledger_entry_id;

CREATE OR REPLACE TABLE story_lines AS
SELECT *, reported_at > getvariable('as_of') AS is_later
FROM story_lines
ORDER BY reported_at, settlement_line_id;

CREATE OR REPLACE VIEW story_pairs AS
WITH own AS (FROM line_index SEMI JOIN story_lines USING (row_id))
FROM bulk_pairs_of(own);

-- Only a converted line can differ by rounding, and looking for its pair is slow.
SET VARIABLE is_converted = EXISTS (FROM story_lines WHERE original_currency <> currency);
CREATE OR REPLACE TABLE story_rounded AS
FROM rounded_outcomes(story_pairs, story_entries, story_lines) WHERE getvariable('is_converted');
CREATE OR REPLACE VIEW story_judged AS FROM outcomes UNION ALL BY NAME FROM story_rounded;

CREATE OR REPLACE TABLE story_items AS
FROM story_judged
WHERE (side = 'ledger' AND row_id IN (SELECT row_id FROM story_entries))
    OR (side = 'gateway' AND row_id IN (SELECT row_id FROM story_lines))
    OR (row_id IS NULL AND ref IN (FROM asked_refs));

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
FROM story_judged WHERE NOT is_open AND break_id IN (SELECT break_id FROM story_outcomes);

CREATE OR REPLACE TABLE story_cases AS
FROM cases
WHERE break_id IN (SELECT break_id FROM story_outcomes) OR break_id = getvariable('asked')
    OR (external_ref IN (FROM asked_refs) AND NOT is_bank_line(bucket))
    OR break_id IN (SELECT break_id FROM unexplained WHERE id IN (FROM asked_ids))
    OR line_id IN (SELECT settlement_line_id FROM story_lines UNION ALL FROM asked_ids)
UNION ALL BY NAME
SELECT *, false AS is_break FROM cases_of(story_explained);
