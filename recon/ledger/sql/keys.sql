-- Which idempotency keys does this part use up? One row an entry: under its transaction's key, and
-- again under any other key from which a post would derive the same entry id.
SELECT key_of(transaction_id) AS key, row_id
FROM part_rows
UNION ALL
SELECT key_of(regexp_replace(ledger_entry_id, ':\d+$', '')), row_id
FROM part_rows
WHERE contains(ledger_entry_id, ':')
    AND regexp_replace(ledger_entry_id, ':\d+$', '') NOT IN (transaction_id, ledger_entry_id)
ORDER BY key
