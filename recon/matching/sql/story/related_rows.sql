-- Which rows belong with `asked_refs` and `asked_ids`? One row a ledger leg or a line. They are
-- the rows of those references, as whole transactions and with their corrections.
INSERT INTO asked_ids SELECT id FROM outcomes WHERE ref IN (FROM asked_refs) AND id IS NOT NULL;

-- An over-refund is about the charge's refunds too, whatever references they have.
INSERT INTO asked_refs
SELECT DISTINCT external_ref
FROM query_table(getvariable('searched_lines'))
WHERE external_ref IS NOT NULL AND original_ref IN (
    SELECT external_ref FROM cases
    WHERE bucket = 'over_refund' AND external_ref IN (FROM asked_refs)
);

CREATE OR REPLACE TABLE wanted_lines AS
SELECT row_id
FROM query_table(getvariable('searched_lines'))
WHERE coalesce(external_ref, original_ref) IN (FROM asked_refs)
    OR (kind = 'payout' AND payout_id IN (FROM asked_refs))
    OR settlement_line_id IN (FROM asked_ids);

CREATE OR REPLACE TABLE wanted_transactions AS
WITH RECURSIVE
corrections AS MATERIALIZED (
    SELECT DISTINCT transaction_id, corrected(corrects, memo) AS target
    FROM query_table(getvariable('searched_entries'))
    WHERE target IS NOT NULL
),

links AS MATERIALIZED (
    SELECT unnest([transaction_id, target]) AS id, unnest([target, transaction_id]) AS other
    FROM corrections
),

chain(id) AS (
    (
        SELECT transaction_id
        FROM query_table(getvariable('searched_entries'))
        WHERE external_ref IN (FROM asked_refs)
        UNION
        FROM asked_ids
    )
    UNION
    SELECT other FROM chain JOIN links USING (id)
)

FROM chain;

CREATE OR REPLACE TABLE wanted_entries AS
SELECT row_id
FROM query_table(getvariable('searched_entries'))
WHERE transaction_id IN (FROM wanted_transactions);
