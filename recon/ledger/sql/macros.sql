-- What does each transaction add to, or take from, the charges that it names? One row a
-- transaction, reference and currency.
--
-- Under the reference of a clearing leg that is the gross movement. Under a reference that only
-- other legs carry, as on a refund with an id of its own, it is what those legs give back.
-- A payout takes nothing from a charge. A dispute or a correction does, but is never refused.
CREATE OR REPLACE MACRO claims_of(source) AS TABLE
WITH legs AS NOT MATERIALIZED (
    SELECT
        *,
        account IN getvariable('clearing_accounts') AS is_clearing,
        account IN getvariable('fee_accounts') AS is_fee
    FROM query_table(source)
),

transactions AS (
    SELECT
        transaction_id,
        max(CASE WHEN is_clearing THEN external_ref END) AS main_ref,
        min(corrected(corrects, memo)) AS target,
        bool_or(account IN getvariable('loss_accounts')) AS is_loss
    FROM legs
    GROUP BY transaction_id
    HAVING bool_or(is_clearing) AND NOT bool_or(account IN getvariable('bank_accounts'))
)

SELECT
    transaction_id,
    coalesce(external_ref, main_ref) AS ref,
    currency,
    min(row_id) AS row_id,
    CASE
        WHEN bool_or(is_clearing) THEN sum(CASE WHEN is_clearing OR is_fee THEN amount END)
        ELSE -sum(CASE WHEN is_fee THEN 0 ELSE amount END)
    END::DECIMAL(38) AS amount,
    bool_or(is_clearing) AS clears,
    target,
    is_loss OR target IS NOT NULL AS is_exempt
FROM legs
JOIN transactions USING (transaction_id)
GROUP BY transaction_id, ref, currency, target, is_loss;
