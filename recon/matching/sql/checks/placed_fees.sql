-- Where is each fee compared? A booking and the fees that it settles go to one place. One row a
-- part of either side's fees; a fee that moves is taken out in one row and put back in another.
WITH moved AS (
    SELECT gateway, currency, unnest([place, home]) AS place, 0 AS booked_fee,
        unnest([-amount, amount]) AS charged, 'fee' AS lump, NULL AS bucket
    FROM settled_fees
    WHERE booking_no IS NULL AND place <> home
    UNION ALL
    SELECT
        booking.gateway, booking.currency,
        coalesce(home, {
            payout_id: payout_id, fee_day: fee_day, day_ref: NULL, is_month: payout_id IS NULL
        }),
        booked_fee, 0, if(with_unlisted, 'payout', 'fee'),
        if(with_unlisted AND home IS NULL, 'unlisted', NULL)
    FROM fee_bookings AS booking LEFT JOIN settled_fees ON booking_no = no
    WHERE NOT in_line_fees
)

FROM line_fees
UNION ALL BY NAME
SELECT * EXCLUDE (place), unnest(place), false AS is_open FROM moved
