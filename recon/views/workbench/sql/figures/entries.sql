-- The legs that make the ledger's balance, oldest first. A stated opening balance stands in for
-- those before the start date.
SELECT external_ref, occurred_at, transaction_id, currency, amount, memo, source_file, source_row
FROM entries
WHERE account = $account AND currency = $currency
ORDER BY occurred_at, row_id
