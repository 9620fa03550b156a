-- The movements, with the roles that an extract does not show. One row a movement.
--
-- A movement is a fee if it takes out exactly the fees of its reference, of a payout or of a month,
-- and no line under its reference has its amount.
WITH charged AS (
    SELECT gateway, currency, unnest([fees, fees - billed]) AS fees, first_day, day AS last_day
    FROM payout_sums
    LEFT JOIN (
        SELECT gateway, currency, payout_id, sum(fee) AS billed
        FROM gateway_lines WHERE kind = 'fee' GROUP BY ALL
    ) USING (gateway, currency, payout_id)
    UNION ALL
    SELECT gateway, currency, fee, day, day FROM gateway_lines WHERE kind = 'fee'
    UNION ALL
    SELECT feed, currency, sum(fee)::HUGEINT, min(day), last_day(day)
    FROM line_totals
    GROUP BY feed, currency, last_day(day)
),

fees AS (
    SELECT no, -gross AS fee_taken
    FROM gross_movements AS movement ANTI JOIN extract_payouts USING (no)
    WHERE NOT is_banked AND gross < 0
        AND NOT EXISTS (
            FROM gateway_lines AS line
            WHERE line.gateway = movement.gateway AND line.ref = movement.ref
                AND line.gross = movement.gross
        )
        AND (
            (gateway, currency, ref, -gross)
                IN (SELECT (gateway, currency, ref, fee) FROM gateway_lines)
            OR EXISTS (
                FROM charged
                WHERE charged.gateway = movement.gateway AND charged.currency = movement.currency
                    AND charged.fees = -movement.gross
                    AND movement.day BETWEEN charged.first_day AND charged.last_day + 31
            )
        )
)

SELECT movement.* REPLACE (
    is_banked OR payout_id IS NOT NULL AS is_banked,
    coalesce(payout_id, ref) AS ref,
    gross + coalesce(payout_fees, fee_taken, 0) AS gross,
    fee + coalesce(payout_fees, fee_taken, 0) AS fee
)
FROM gross_movements AS movement
LEFT JOIN extract_payouts USING (no)
LEFT JOIN fees USING (no)
