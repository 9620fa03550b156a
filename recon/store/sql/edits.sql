-- What became of each transaction that the export drops or contradicts? One row each, the earliest,
-- told by its leg that changed. An edited entry often has a new id, so its successor is the new
-- entry with the same words that differs in just one of amount, account, day and reference.
WITH olds AS (
    SELECT *, day_of(occurred_at) AS day
    FROM (
        FROM dropped
        UNION ALL BY NAME
        FROM held_rows WHERE ledger_entry_id IN (SELECT id FROM combined_rows WHERE conflict)
    )
),

earliest AS (
    SELECT transaction_id, count(*) OVER () AS transactions
    FROM olds
    GROUP BY transaction_id
    ORDER BY min(occurred_at), min(row_id)
    LIMIT getvariable('most')
),

news AS (
    SELECT *, day_of(occurred_at) AS day
    FROM new_rows
    WHERE ledger_entry_id NOT IN (
        SELECT ledger_entry_id FROM held_rows ANTI JOIN olds USING (row_id)
    )
),

compared AS (
    SELECT
        old.row_id,
        new.row_id AS new_row,
        {
            'amount': new.amount, 'currency': new.currency, 'account': new.account, 'day': new.day,
            'external_ref': new.external_ref
        } AS now,
        new.ledger_entry_id = old.ledger_entry_id AS has_id,
        (new.amount <> old.amount)::INT + (new.account <> old.account)::INT
            + (new.day <> old.day)::INT + (new.external_ref IS DISTINCT FROM old.external_ref)::INT
            AS differences
    FROM (FROM olds SEMI JOIN earliest USING (transaction_id)) AS old, news AS new
    WHERE has_id OR differences <= 1 AND (
        new.external_ref = old.external_ref OR new.transaction_id = old.transaction_id
        OR new.memo IS NOT DISTINCT FROM old.memo
    )
    QUALIFY row_number() OVER (
        PARTITION BY old.row_id ORDER BY NOT has_id, differences, new_row
    ) = 1
)

SELECT olds.*, now, transactions
FROM olds
JOIN earliest USING (transaction_id)
LEFT JOIN compared USING (row_id)
QUALIFY row_number() OVER (
    PARTITION BY transaction_id
    ORDER BY differences IS NOT DISTINCT FROM 0, account NOT IN getvariable('told_first'), row_id
) = 1
ORDER BY occurred_at, row_id
