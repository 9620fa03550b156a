-- The legs of the transactions that go through the rules.
FROM live_legs SEMI JOIN ruled_transactions USING (transaction_hash)
