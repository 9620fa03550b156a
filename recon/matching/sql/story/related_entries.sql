-- The legs of `related_transactions`.
FROM found_entries WHERE transaction_id IN (FROM related_transactions)
