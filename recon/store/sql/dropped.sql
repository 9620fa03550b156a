-- Which held entries go? One row an entry: those of a transaction that the export lacks a leg of,
-- and those left over where the export has the transaction in a version that balances without them.
CREATE OR REPLACE TABLE dropped AS
WITH restated AS (
    SELECT transaction_id
    FROM new_rows SEMI JOIN doubted_rows USING (transaction_id)
    GROUP BY transaction_id, currency
    HAVING sum(amount) = 0 AND count(*) > 1
    INTERSECT
    SELECT transaction_id
    FROM doubted_rows
    GROUP BY transaction_id, currency
    HAVING sum(amount) <> 0
)

FROM doubted_rows
WHERE source_file <> getvariable('posted_source') AND transaction_id IN (
    SELECT transaction_id FROM doubted_rows SEMI JOIN lacking_rows USING (row_id)
    UNION ALL
    FROM restated
)
