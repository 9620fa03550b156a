-- What did the first payouts pay, in a feed with no rows for them? They hold money from before the
-- export began, so only the ledger can say. One row a payout that it books as larger than its
-- lines, or before the first that has any. The opening balances then prove these amounts.
WITH listed AS MATERIALIZED (
    SELECT gateway, currency, payout_id, fees - gross AS amount, day, earliest, due
    FROM reported_payouts
    SEMI JOIN openings USING (gateway, currency)
    JOIN calendar USING (gateway, day)
    WHERE implied AND day <= getvariable('opening_until')
        AND gateway NOT IN (SELECT gateway FROM reported_payouts WHERE own_gross IS NOT NULL)
),

-- Where nothing shows the bank, a payout is its day's largest outflow that is no fee line.
booked AS MATERIALIZED (
    SELECT no, gateway, currency, ref, gross AS amount, day
    FROM outflows
    WHERE day >= getvariable('start') AND NOT is_named AND (is_banked OR is_one_legged)
        AND (is_banked OR (gateway, currency, -gross) NOT IN (
            SELECT (gateway, currency, fee::BIGINT) FROM line_totals WHERE kind = 'fee'
        ))
    QUALIFY is_banked OR row_number() OVER (
        PARTITION BY gateway, currency, day ORDER BY NOT is_banked, gross, transaction_id
    ) = 1
),

-- From the first payout that its lines add up to, the export is whole.
whole AS (
    SELECT gateway, currency, min(listed.day) AS paid_on, min(booked.day) AS booked_on
    FROM listed JOIN booked USING (gateway, currency, amount)
    WHERE booked.day BETWEEN earliest AND due
    GROUP BY ALL
),

early AS (
    SELECT booked.*
    FROM booked LEFT JOIN whole USING (gateway, currency)
    WHERE (day >= booked_on) IS NOT TRUE
        AND NOT EXISTS (FROM reported_payouts WHERE payout_id = ref)
),

larger AS MATERIALIZED (
    SELECT gateway, currency, payout_id, early.amount, early.day, no
    FROM listed
    JOIN early USING (gateway, currency)
    LEFT JOIN whole USING (gateway, currency)
    WHERE early.day BETWEEN earliest AND due AND early.amount < listed.amount
        AND listed.day >= getvariable('start') AND (listed.day >= paid_on) IS NOT TRUE
    QUALIFY row_number() OVER (
        PARTITION BY gateway, currency, payout_id
        ORDER BY abs(early.day - listed.day), early.day, early.amount
    ) = 1 AND row_number() OVER (
        PARTITION BY no ORDER BY abs(early.day - listed.day), listed.day, payout_id
    ) = 1
)

SELECT gateway, currency, payout_id, amount, NULL::DATE AS unlisted_on FROM larger
UNION ALL
SELECT gateway, currency, ref, min(amount), NULL
FROM booked SEMI JOIN listed ON payout_id = ref ANTI JOIN larger ON larger.payout_id = ref
GROUP BY ALL
UNION ALL
SELECT
    gateway, currency,
    concat('unlisted ', day, '/' || nullif(row_number() OVER (
        PARTITION BY gateway, currency, day ORDER BY amount
    ), 1)),
    amount, day
FROM early ANTI JOIN larger USING (no)
WHERE day < (
    SELECT min(day) FROM listed WHERE gateway = early.gateway AND currency = early.currency
)
