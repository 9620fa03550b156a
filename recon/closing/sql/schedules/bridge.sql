-- The bridges at the period's last instant. One row a figure: the first and the rows after it add
-- up to the last. `place` is the clearing account, or the bank.
WITH figures AS (
    SELECT
        'clearing' AS place, gateway, currency, unnest([1, 3]) AS step,
        unnest(['gateway_balance', 'ledger_balance']) AS row,
        unnest([gateway_balance, ledger_balance]) AS amount
    FROM closing_balances
    UNION ALL
    SELECT 'clearing', gateway, currency, 2, row, amount FROM bridge
    UNION ALL
    SELECT
        'bank', gateway, currency, unnest([1, 3]), unnest(['paid_out', 'received']),
        unnest([sum(paid_out), sum(received)])::BIGINT
    FROM bank_bridge
    GROUP BY gateway, currency
    UNION ALL
    SELECT 'bank', gateway, currency, 2, row, -amount FROM bank_bridge WHERE row <> 'deposited'
)

SELECT * EXCLUDE (step) FROM figures ORDER BY place DESC, gateway, currency, step, row
