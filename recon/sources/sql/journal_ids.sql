-- Which transaction is each leg of, when the file gives no lasting id? One row a leg.
-- A journal is known by all its legs, and equal journals are numbered. A leg of no journal, as in
-- an extract of one account, is a transaction by itself.
WITH journals AS (
    SELECT
        journal,
        md5(string_agg(line_key, '' ORDER BY line_key)) AS content,
        min(source_row) AS first_row
    FROM cells
    WHERE journal IS NOT NULL
    GROUP BY journal
),

named AS (
    SELECT
        journal,
        concat(content, '#'
            || nullif(row_number() OVER (PARTITION BY content ORDER BY first_row), 1))
            AS journal_id
    FROM journals
)

SELECT cells.* REPLACE (
    coalesce(journal_id, ledger_entry_id, line_key) AS transaction_id,
    coalesce(ledger_entry_id, journal_id || '/' || line_key[:12], line_key) AS ledger_entry_id
)
FROM cells
LEFT JOIN named USING (journal)
