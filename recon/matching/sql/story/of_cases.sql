-- Which references and ids do the cases in `asked_cases` name? One row each.
CREATE OR REPLACE TABLE asked_refs AS
SELECT external_ref AS ref FROM asked_cases WHERE NOT is_bank_line(bucket) AND ref IS NOT NULL
UNION
SELECT ref FROM outcomes SEMI JOIN asked_cases USING (break_id) WHERE ref IS NOT NULL;

CREATE OR REPLACE TABLE asked_ids AS
FROM (
    SELECT unnest([transaction_id, line_id]) AS id FROM asked_cases
    UNION
    SELECT id FROM outcomes SEMI JOIN asked_cases USING (break_id)
    UNION
    SELECT id FROM unexplained SEMI JOIN asked_cases USING (break_id)
)
WHERE id IS NOT NULL;

CREATE OR REPLACE VIEW asked_texts AS FROM asked_refs UNION ALL FROM asked_ids;
