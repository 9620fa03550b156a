-- Which key of the frame does the book already hold with other legs? At most one row.
-- Legs that differ under one id were refused before, so it is enough to compare ids.
WITH offered AS (
    SELECT
        trim(transaction_id::VARCHAR) AS transaction_id,
        trim(ledger_entry_id::VARCHAR) AS ledger_entry_id
    FROM given
)

SELECT transaction_id FROM held_entries SEMI JOIN offered USING (transaction_id)
ANTI JOIN offered AS same USING (ledger_entry_id)
UNION ALL
SELECT transaction_id FROM new_entries SEMI JOIN held_entries USING (transaction_id)
ORDER BY transaction_id
LIMIT 1
