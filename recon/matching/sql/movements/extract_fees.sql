-- Which movements of an extract are fees? One row a movement.
--
-- One that takes out exactly the fees of its reference, a fee line, a day, a payout or a month.
-- Or one that is booked beside a payout whose fees have no such entry, and is near them: the fee
-- check then tells the difference. Nothing shows the fees of a payout from before the export.
WITH payout_fees AS MATERIALIZED (
    SELECT payout.*, unnest([fees, fees - coalesce(billed, 0)]) AS amount
    FROM payout_windows AS payout
    LEFT JOIN (
        SELECT gateway, currency, payout_id, sum(fee) AS billed
        FROM gateway_lines WHERE kind = 'fee' GROUP BY ALL
    ) USING (gateway, currency, payout_id)
),

charged AS (
    SELECT gateway, currency, amount, first_day, day AS last_day FROM payout_fees
    UNION ALL
    SELECT gateway, currency, fee, day, day FROM gateway_lines WHERE kind = 'fee'
    UNION ALL
    SELECT feed, currency, sum(fee)::HUGEINT, day, day FROM line_totals GROUP BY feed, currency, day
    UNION ALL
    SELECT feed, currency, sum(fee)::HUGEINT, min(day), last_day(day)
    FROM line_totals
    GROUP BY feed, currency, last_day(day)
),

candidates AS MATERIALIZED (
    SELECT
        *,
        (gateway, currency, ref, -gross) IN (
            SELECT (gateway, currency, ref, fee) FROM gateway_lines WHERE ref IS NOT NULL
        ) OR EXISTS (
            FROM charged
            WHERE charged.gateway = movement.gateway AND charged.currency = movement.currency
                AND amount = -movement.gross AND movement.day BETWEEN first_day AND last_day + 31
        ) AS is_exact
    FROM outflows AS movement ANTI JOIN extract_payouts USING (no)
    WHERE is_one_legged
),

unbooked AS (
    FROM payout_fees AS payout
    WHERE NOT EXISTS (
        FROM payout_fees AS own JOIN candidates USING (gateway, currency)
        WHERE own.payout_id = payout.payout_id AND own.amount = -candidates.gross
            AND candidates.day BETWEEN own.booked_from AND own.booked_by
    )
)

SELECT no, -gross AS fee_taken
FROM candidates AS movement
WHERE is_exact OR EXISTS (
    FROM unbooked AS payout
    WHERE payout.gateway = movement.gateway AND payout.currency = movement.currency
        AND movement.day BETWEEN booked_from AND booked_by
        AND (NOT is_named OR movement.ref = payout_id)
        AND (
            2 * abs(amount + movement.gross) < amount
            OR payout.day BETWEEN getvariable('start') AND getvariable('opening_until')
                AND payout.gross - payout.fees + own_gross < 0
                AND -movement.gross BETWEEN amount AND amount - own_gross // 10
        )
)
UNION
FROM extract_corrections ANTI JOIN extract_payouts USING (no)
