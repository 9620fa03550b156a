-- What part does each leg play? One row a leg and gateway that its transaction touches, with its
-- role and its movement's reference. `owner` is the transaction that a leg counts toward.
CREATE MACRO filed(source) AS TABLE
WITH shapes AS MATERIALIZED (
    SELECT
        owner,
        gateway,
        min(CASE WHEN is_clearing THEN occurred_at END) AS cleared_at,
        min(CASE WHEN is_clearing AND transaction_id = owner THEN occurred_at END)
            AS first_cleared_at,
        sole(CASE WHEN is_clearing THEN coalesce(ref, '') END) AS clearing_ref,
        sole(CASE WHEN NOT is_clearing THEN coalesce(ref, '') END) AS bank_ref
    FROM query_table(source)
    JOIN (
        SELECT name AS gateway, unnest([clearing_account] || bank_accounts) AS account,
            account = clearing_account AS is_clearing
        FROM gateways
    ) USING (account)
    GROUP BY owner, gateway
    HAVING cleared_at IS NOT NULL
),

roles AS NOT MATERIALIZED (
    SELECT
        row_id, transaction_id, owner, gateway, account, amount, currency,
        coalesce(first_cleared_at, cleared_at) AS "at",
        CASE
            WHEN account = clearing_account THEN 'clearing'
            WHEN account IN bank_accounts THEN 'bank'
            WHEN account IN fee_accounts THEN 'fee'
            WHEN account = getvariable('fx_accounts')[1] THEN 'rounding'
            WHEN account IN getvariable('fx_accounts') THEN 'fx'
            ELSE 'other'
        END AS role,
        nullif(coalesce(nullif(bank_ref, ''), clearing_ref, bank_ref, leg.ref), '') AS ref,
        leg.ref = clearing_ref AS is_own
    FROM query_table(source) AS leg
    JOIN shapes USING (owner)
    JOIN gateways ON gateway = name
)

FROM roles WHERE role <> 'fee'
UNION ALL
-- A fee account may serve two gateways, but a fee leg counts once.
FROM roles
WHERE role = 'fee'
QUALIFY row_number() OVER (PARTITION BY row_id ORDER BY is_own DESC NULLS LAST, gateway) = 1
