-- A gap that is exactly one open item's is reported on that item only. One row a payout whose gap
-- is.
WITH gaps AS (FROM payout_gaps WHERE gap <> 0),

-- An item that has lines in the payout: all of it is too much, or it is off by the difference.
-- A line in no payout belongs to the first one after it that lists none and has such a gap.
by_member AS (
    SELECT gateway, currency, payout_id, min(break_id) AS break_id
    FROM (
        SELECT gaps.gateway, gaps.currency, gaps.payout_id, break_id
        FROM (
            SELECT
                break_id, gateway, own_currency AS currency, payout_id,
                min(day) FILTER (side = 'gateway') AS day,
                sum(if(side = 'gateway', own_gross, -own_gross))
                    - unnest([
                        sum(if(side = 'gateway', fee, -fee)),
                        if(bool_or(side = 'ledger'), 0, NULL)
                    ]) AS gap
            FROM open_items
            WHERE (gateway, coalesce(payout_id, '')) IN (
                SELECT (gateway, unnest([payout_id, if(lines = 0, '', payout_id)])) FROM gaps
            )
            GROUP BY break_id, gateway, own_currency, payout_id
            HAVING bool_or(side = 'gateway')
        ) AS item
        JOIN gaps USING (gateway, currency, gap)
        WHERE coalesce(item.payout_id = gaps.payout_id, gaps.lines = 0 AND item.day <= gaps.day)
        QUALIFY item.payout_id IS NOT NULL
            OR row_number() OVER (PARTITION BY break_id ORDER BY paid_at, gaps.payout_id) = 1
    )
    GROUP BY ALL
),

-- A movement whose line is missing. Its fee is its own, or else the excess that the ledger booked
-- with the payout or for the month.
wanted AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY gateway, currency, amount ORDER BY day, payout_id) AS turn
    FROM (
        SELECT gateway, currency, payout_id, day, amount, min(fee_group) AS fee_group
        FROM (
            SELECT gateway, currency, payout_id, day, -gap AS amount, NULL AS fee_group FROM gaps
            UNION ALL
            SELECT gaps.gateway, gaps.currency, payout_id, day, unnest(readings) - gap, name
            FROM gaps
            JOIN fee_groups USING (gateway, currency)
            WHERE difference <> 0 AND name IN (
                payout_id, strftime(coalesce(first_day, day), '%Y-%m'), strftime(last_day, '%Y-%m')
            )
        )
        ANTI JOIN by_member USING (gateway, currency, payout_id)
        GROUP BY ALL
    )
),

offered AS (
    SELECT
        *, row_number() OVER (PARTITION BY gateway, currency, amount ORDER BY day, break_id) AS turn
    FROM (
        SELECT gateway, currency, break_id, day, (gross - fee)::HUGEINT AS amount
        FROM open_items
        WHERE side = 'ledger' AND bucket IN ('missing_in_gateway', 'in_transit')
    )
    SEMI JOIN wanted USING (gateway, currency, amount)
)

SELECT *, NULL::VARCHAR AS fee_group FROM by_member
UNION ALL
SELECT gateway, currency, payout_id, min(break_id), arg_min_null(fee_group, break_id)
FROM wanted JOIN offered USING (gateway, currency, amount, turn)
WHERE offered.day <= wanted.day
GROUP BY ALL
