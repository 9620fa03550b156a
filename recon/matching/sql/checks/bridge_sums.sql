-- The parts of ledger balance minus gateway balance. One row a bucket, or a difference in fees.
-- Fees are split by what they are `about`. Open items are added by bridge_parts.
-- Each side moves its balance by gross - fee, and the gateway's counts against the ledger's.
WITH signed AS (
    SELECT
        flows.*, CASE side WHEN 'ledger' THEN 1 ELSE -1 END AS sign,
        coalesce(
            if(fees_booked = 'payout', payout_id, NULL), strftime(coalesce(fee_day, day), '%Y-%m')
        ) AS fees_of
    FROM flows JOIN gateways ON gateway = name
),

-- A booking and the fees that it settles are shown in one place, where they cancel.
moved AS (
    SELECT gateway, currency, unnest([place, home]) AS place, unnest([-amount, amount]) AS amount
    FROM settled_fees
    WHERE booking_no IS NULL
    UNION ALL
    SELECT
        booking.gateway, booking.currency,
        unnest([struct_update(home, payout_id := NULL::VARCHAR, fee_day := booked_on), home]),
        unnest([booked_fee, -booked_fee])
    FROM fee_bookings AS booking JOIN settled_fees ON booking_no = no
    WHERE NOT in_line_fees
),

parts(gateway, currency, name, break_id, amount, lines, about) AS (
    SELECT gateway, currency, bucket, NULL, sign * gross, lines, NULL
    FROM signed
    WHERE NOT is_open
    UNION ALL
    SELECT
        gateway, own_currency,
        if(bucket = 'before_start' OR is_brought(gateway, own_currency, fee_day), 'before_start',
            'fees_not_booked'),
        NULL, -sign * fee, 0, fees_of
    FROM signed
    UNION ALL
    SELECT
        gateway, currency, 'fees_not_booked', NULL, amount, 0,
        coalesce(
            if(fees_booked = 'payout', place.payout_id, NULL), strftime(place.fee_day, '%Y-%m')
        )
    FROM moved JOIN gateways ON gateway = name
    UNION ALL
    -- A line read in its original currency still moved the balance in its own.
    SELECT
        gateway, unnest([currency, own_currency]), 'conversion', NULL, unnest([gross, -own_gross]),
        0, NULL
    FROM signed
    WHERE currency <> own_currency
    UNION ALL
    SELECT
        gateway, currency,
        unnest(['fees_not_booked', CASE WHEN is_break THEN 'fee_mismatch' ELSE 'before_start' END]),
        unnest([NULL, CASE WHEN is_break THEN break_id END]), unnest([difference, -difference]), 0,
        name
    FROM fee_differences
    WHERE is_break OR is_before_start
    UNION ALL
    -- Opening items and unbooked fees are part of what was brought forward, not an addition to it.
    SELECT gateway, currency, 'before_start', NULL, sign * (fee - gross), 0, NULL
    FROM signed
    WHERE is_opening
    UNION ALL
    SELECT
        gateway, currency, unnest(['before_start', 'fees_not_booked']), NULL,
        unnest([ledger_brought - gateway_brought - unbooked_fees, unbooked_fees]), 0, 'opening'
    FROM balances
)

SELECT
    gateway, currency, name, break_id, sum(amount)::BIGINT AS amount, sum(lines)::BIGINT AS lines,
    if(name = 'fees_not_booked', parts.about, NULL) AS about
FROM parts
GROUP BY ALL
