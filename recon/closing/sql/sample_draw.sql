-- Which payments does the seed choose? One row an entry that brings money into a clearing account.
-- Anyone can draw the same from entries.csv, and nobody can steer it without choosing the seed.
SELECT sha256(getvariable('seed') || ':' || ledger_entry_id) AS lot, ledger_entry_id
FROM sealed_entries
WHERE amount > 0 AND account IN getvariable('clearing_accounts')
ORDER BY lot
LIMIT getvariable('size')
