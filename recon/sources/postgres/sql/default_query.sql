-- PostgreSQL. What does the ledger hold? One row a leg.
-- The outer join keeps a leg whose account is missing, so that it is refused and not lost.
SELECT
    entry.ledger_entry_id,
    entry.transaction_id,
    account.code AS account,
    entry.amount,
    entry.currency,
    entry.external_ref,
    entry.occurred_at
FROM ledger_entries AS entry
LEFT JOIN ledger_accounts AS account USING (ledger_account_id)
