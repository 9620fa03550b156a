-- The ledger's side of a simple case. One row a leg.
SELECT *, occurred_at > getvariable('as_of') AS is_later, count(*) OVER () AS total
FROM near_entries
WHERE transaction_id IN (
    SELECT transaction_id
    FROM near_entries
    WHERE external_ref IN (SELECT unnest($references::VARCHAR[]))
    UNION ALL
    SELECT $transaction_id
)
ORDER BY occurred_at, transaction_id, ledger_entry_id
