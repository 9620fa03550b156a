-- The ledger's legs as of this run. A leg with no reference takes its transaction's, if that has
-- just one.
CREATE VIEW judged_entries AS
FROM work_entries
SEMI JOIN (FROM odd_entries WHERE route = 'legs') USING (row_id)
WHERE occurred_at <= getvariable('as_of');

CREATE TABLE transactions AS
SELECT
    transaction_id,
    sole(external_ref) AS only_ref,
    coalesce(
        sole(CASE WHEN account IN getvariable('clearing_accounts') THEN external_ref END), only_ref
    ) AS main_ref,
    min(corrected(corrects, memo)) AS corrects,
    coalesce(bool_or(contains(memo, 'recon-adjustment:')), false) AS is_adjustment
FROM judged_entries
GROUP BY transaction_id;

CREATE TABLE legs AS
SELECT
    row_id, transaction_id, transaction_id AS owner, account, amount, currency, occurred_at,
    coalesce(external_ref, only_ref) AS ref, only_ref
FROM judged_entries
JOIN transactions USING (transaction_id);
