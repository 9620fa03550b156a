-- Which held entries of the export's dates and accounts does it lack? One row an entry. A file that
-- is no report is an export made again only if it repeats most of those entries.
CREATE OR REPLACE VIEW in_scope AS
WITH scope AS (
    SELECT
        first_us, last_us,
        unnest(coalesce(accounts, (SELECT list(DISTINCT account) FROM new_rows))) AS account
    FROM spans
)

SELECT row_id
FROM covered_rows AS entry
SEMI JOIN scope
    ON scope.account = entry.account AND epoch_us(occurred_at) BETWEEN first_us AND last_us
WHERE source_file <> getvariable('posted_source');

CREATE OR REPLACE TABLE repeated_rows AS
SELECT row_id, transaction_id FROM held_rows SEMI JOIN new_versions USING (ledger_entry_id);

CREATE OR REPLACE TABLE lacking_rows AS
SELECT row_id
FROM in_scope LEFT JOIN repeated_rows USING (row_id)
QUALIFY transaction_id IS NULL AND (
    2 * count(transaction_id) OVER () > count(*) OVER ()
    OR EXISTS (FROM spans WHERE source IS NOT NULL)
);

-- The legs that are not repeated, of transactions that the export lacks or repeats in part.
CREATE OR REPLACE TABLE doubted_legs AS
SELECT row_id
FROM held_index ANTI JOIN repeated_rows USING (row_id)
WHERE transaction_hash IN (
    SELECT transaction_hash FROM held_index
    WHERE row_id IN (SELECT row_id FROM lacking_rows UNION ALL SELECT row_id FROM repeated_rows)
);
