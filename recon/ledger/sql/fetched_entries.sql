-- The fetched rows, as the journal would hold them. One row a leg.
SELECT
    ledger_entry_id, transaction_id, account, amount, currency, external_ref,
    epoch_us(occurred_at), corrects, memo
FROM found
ORDER BY row_id
