-- Which fees has the ledger booked apart from their lines? One row a booking, or all those that
-- name one payout or month. Until it settles something, it counts toward that, or its own month.
WITH apart AS (
    SELECT
        item.gateway, own_currency AS currency, item.day, booked_fee, payout.payout_id,
        if(regexp_full_match(ref, '\d{4}-\d\d'), try_cast(ref || '-01' AS DATE), NULL) AS month,
        coalesce(month, fee_day, payout.day, payout.last_day, item.day) AS counts_on,
        fee_day IS NOT NULL AS in_line_fees,
        coalesce(strftime(month, '%Y-%m'), payout.payout_id) AS names,
        coalesce(names, if(bucket = 'reversed', ref, NULL), row_id::VARCHAR) AS booking
    FROM outcomes AS item
    LEFT JOIN payout_sums AS payout
        ON payout.gateway = item.gateway AND payout.currency = own_currency
        AND payout.payout_id = if(kind = 'payout', item.payout_id, ref)
    WHERE side = 'ledger' AND booked_fee <> 0 AND NOT is_open AND NOT fees_by_day
        AND bucket <> 'before_start' AND NOT is_brought(item.gateway, own_currency, fee_day)
        AND (fee_day IS NULL OR payout.lines > 0)
),

bookings AS (
    SELECT
        gateway, currency, payout_id, min(counts_on) AS fee_day, in_line_fees, names,
        sum(booked_fee)::BIGINT AS booked_fee, min(day) AS booked_on
    FROM apart
    GROUP BY gateway, currency, payout_id, in_line_fees, names, booking
    HAVING sum(booked_fee) <> 0
)

SELECT
    row_number() OVER (ORDER BY gateway, currency, fee_day, booked_fee, names, in_line_fees) AS no,
    bookings.*,
    -- A payout that lists no lines does not say which fees were booked with it.
    fees_booked = 'payout' AND EXISTS (
        FROM payout_windows AS payout
        WHERE payout.gateway = bookings.gateway AND payout.currency = bookings.currency
            AND lines = 0 AND fee_day BETWEEN booked_from AND booked_by AND names IS NULL
    ) AS with_unlisted
FROM bookings JOIN gateways ON gateway = name
-- Where all are booked with their payouts, and compared there, nothing is left to find out.
QUALIFY fees_booked = 'monthly' OR NOT bool_and(in_line_fees) OVER (PARTITION BY gateway, currency)
