-- What did the company book? One row a ledger leg, oldest first.
WITH transactions AS (
    -- Each moves `gross - fee` into `account`, out of `counter_account`.
    SELECT
        booked_at,
        n,
        role,
        NULL AS given_ref,
        gateway,
        CASE fault WHEN 'currency_mismatch' THEN wrong_currency(currency) ELSE currency END
            AS currency,
        booked_gross AS gross,
        booked_fee AS fee
    FROM events
    WHERE booked_at IS NOT NULL
    UNION ALL
    SELECT at_hour(paid_on, 9), NULL, 'payout', payout_id, gateway, currency, -paid, booked_fee
    FROM payouts
    UNION ALL
    SELECT
        at_hour(month_end, 23), NULL, 'invoice',
        make_id('in', gateway::VARCHAR || currency || month_end::VARCHAR),
        gateway, currency, 0, fees + error
    FROM invoices
    UNION ALL
    SELECT at_hour(day, 8), NULL, account, account || '-' || day::VARCHAR, NULL,
        currency, -amount, 0
    FROM overheads
    ORDER BY booked_at, n, role, given_ref
),

named AS (
    SELECT
        *,
        coalesce(given_ref, role || n::VARCHAR) AS label,
        make_id('tx', label) AS transaction_id,
        coalesce(given_ref, reference(replace(role, 'copy', 'charge'), n)) AS external_ref,
        coalesce(clearing_account(gateway), 'bank') AS account,
        CASE
            WHEN role IN ('charge', 'copy') THEN 'revenue'
            WHEN role LIKE 'refund%' THEN 'refunds'
            WHEN role = 'dispute' THEN 'disputes'
            WHEN role = 'payout' THEN 'bank'
            ELSE role
        END AS counter_account
    FROM transactions
),

legs AS (
    SELECT
        *,
        unnest(CASE WHEN gross = 0 THEN [1, 3] WHEN fee = 0 THEN [1, 2] ELSE [1, 2, 3] END) AS leg
    FROM named
)

SELECT
    make_id('le', label || '/' || leg::VARCHAR) AS ledger_entry_id,
    transaction_id,
    CASE leg WHEN 1 THEN account WHEN 2 THEN counter_account ELSE 'processor_fees' END AS account,
    CASE leg WHEN 1 THEN gross - fee WHEN 2 THEN -gross ELSE fee END::BIGINT AS amount,
    currency,
    external_ref,
    make_timestamptz(epoch_us(booked_at)) AS occurred_at
FROM legs
