-- Which posted legs lie in a stretch of the journal (SQLite)? One row a leg, after its event.
SELECT
    seq, ledger_entry_id, transaction_id, account, amount, currency, external_ref, occurred_us,
    corrects, memo
FROM posted
WHERE seq > :after AND seq <= :upto
ORDER BY seq, rowid
