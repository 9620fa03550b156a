-- Which entries changed? One row an entry, the earliest first, each with the count of them all.
SELECT
    ledger_entry_id,
    any_value(change) AS change,
    any_value(CASE WHEN version = 'old' THEN entry END) AS old,
    any_value(CASE WHEN version = 'new' THEN entry END) AS new,
    count(*) OVER () AS entries
FROM (
    SELECT
        *,
        struct_pack(transaction_id, account, amount, currency, external_ref, occurred_at) AS entry
    FROM changes
)
GROUP BY ledger_entry_id
ORDER BY min(occurred_at), ledger_entry_id
LIMIT getvariable('most')
