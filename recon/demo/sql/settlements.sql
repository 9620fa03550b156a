-- What did one gateway report? One row a settlement line, oldest first.
WITH lines AS (
    SELECT
        reported_at, n, role, currency, gross, fee, payout_id, original_amount, original_currency,
        NULL::DATE AS arrives_on
    FROM events
    JOIN (SELECT gateway, currency, day, payout_id FROM payout_days) USING (gateway, currency)
    WHERE gateway = getvariable('gateway') AND day = reported_at::DATE
    UNION ALL
    SELECT
        at_hour(paid_on, 6), NULL, 'payout', currency, -paid, 0, payout_id, NULL, NULL, arrives_on
    FROM payouts
    WHERE gateway = getvariable('gateway')
    ORDER BY reported_at, n, role, currency
)

SELECT
    make_id('txn', coalesce(role || n::VARCHAR, payout_id)) AS settlement_line_id,
    CASE role
        WHEN 'payout' THEN payout_id
        ELSE reference(
            CASE role WHEN 'copy' THEN 'charge' WHEN 'release' THEN 'hold' ELSE role END, n
        )
    END AS external_ref,
    CASE role
        WHEN 'copy' THEN 'charge'
        WHEN 'refund again' THEN 'refund'
        WHEN 'release' THEN 'hold'
        ELSE role
    END AS kind,
    CASE role WHEN 'fee' THEN -fee ELSE gross END::BIGINT AS amount,
    currency,
    make_timestamptz(epoch_us(reported_at)) AS reported_at,
    payout_id,
    CASE role WHEN 'fee' THEN 0 ELSE fee END::BIGINT AS fee,
    original_amount::BIGINT AS original_amount,
    original_currency,
    CASE WHEN role IN ('refund', 'refund again', 'dispute') THEN reference('charge', n) END
        AS original_ref,
    arrives_on
FROM lines
