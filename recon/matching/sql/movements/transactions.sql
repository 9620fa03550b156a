-- What does each transaction say as a whole? One row a transaction.
SELECT
    transaction_id,
    sole(external_ref) AS only_ref,
    coalesce(
        sole(CASE WHEN account IN getvariable('clearing_accounts') THEN external_ref END), only_ref
    ) AS main_ref,
    min(corrected(corrects, memo)) AS corrects,
    coalesce(bool_or(contains(memo, 'recon-adjustment:')), false) AS is_adjustment
FROM judged_entries
GROUP BY transaction_id
