-- Which of the gateway's fees are not booked with their lines? One row a fee line, a day's fees for
-- one kind of line other than charges, or the rest of a payout's day. `is_open` holds where open
-- items account for all that the day lacks.
WITH days AS MATERIALIZED (
    SELECT
        gateway, currency, payout_id, fee_day, max(day_ref) AS day_ref, sum(amount) AS amount,
        sum(if(is_open, 0, amount)) = 0 AS is_open
    FROM (
        SELECT *, charged - booked_fee AS amount
        FROM line_fees WHERE bucket NOT IN ('duplicate_entry', 'duplicate_line')
        UNION ALL BY NAME
        SELECT gateway, currency, payout_id, fee_day, booked_fee AS amount
        FROM fee_bookings WHERE in_line_fees
    )
    SEMI JOIN fee_bookings USING (gateway, currency)
    GROUP BY ALL
    HAVING sum(amount) <> 0
),

singles AS MATERIALIZED (
    SELECT days.* REPLACE (single.fee AS amount), kind = 'fee' AS is_fee_line
    FROM (
        SELECT gateway, currency, payout_id, day, kind, fee
        FROM (FROM outcomes WHERE kind = 'fee' AND NOT is_summary)
        ANTI JOIN (FROM outcomes WHERE side = 'ledger' AND bucket = 'fee') USING (gateway, ref)
        UNION ALL
        SELECT feed, currency, payout_id, day, kind, sum(fee)
        FROM line_totals
        WHERE kind <> 'charge' AND (kind <> 'fee' OR is_summed(feed, kind))
        GROUP BY ALL
    ) AS single
    JOIN days ON days.gateway = single.gateway AND days.currency = single.currency
        AND days.payout_id IS NOT DISTINCT FROM single.payout_id AND fee_day = day
    WHERE fee <> 0
)

SELECT *, true AS is_single FROM singles
UNION ALL BY NAME
SELECT
    gateway, currency, payout_id, fee_day, day_ref, is_open, sum(amount) AS amount,
    false AS is_fee_line, false AS is_single
FROM (FROM days UNION ALL BY NAME SELECT * REPLACE (-amount AS amount) FROM singles)
GROUP BY ALL
HAVING sum(amount) <> 0
