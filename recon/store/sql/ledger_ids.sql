-- Which entries does this part hold, and of which transactions? One row a leg, in the part's order.
SELECT hash(ledger_entry_id) AS id_hash, hash(transaction_id) AS node FROM part_rows
