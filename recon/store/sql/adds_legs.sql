-- Does the new part add legs to a transaction that is held already? One row.
SELECT EXISTS (FROM held_index SEMI JOIN new_index USING (transaction_hash))
