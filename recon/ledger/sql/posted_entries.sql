-- Which posted legs belong to these transactions, or to those that name these references (SQLite)?
-- One row a leg.
SELECT
    ledger_entry_id, transaction_id, account, amount, currency, external_ref, occurred_us,
    corrects, memo
FROM posted
WHERE +seq > :after AND transaction_id IN (
    SELECT value FROM json_each(:keys)
    UNION ALL
    SELECT transaction_id FROM posted WHERE external_ref IN (SELECT value FROM json_each(:refs))
)
ORDER BY rowid
