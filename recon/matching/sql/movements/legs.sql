-- Which legs does this run judge? One row a leg. One with no reference takes its transaction's, if
-- that has just one.
SELECT
    row_id, transaction_id, transaction_id AS owner, account, amount, currency, occurred_at,
    coalesce(external_ref, only_ref) AS ref, only_ref
FROM judged_entries
JOIN transactions USING (transaction_id)
