-- The two sides' fees, by the payout that holds them or else by calendar month. One row a group.
--
-- An open item's fee is no second break. The ledger may have booked it (with the payout) or not
-- (with the missing charge), so `readings` holds each difference. Any that is zero clears the
-- group; otherwise `difference` is the one that fits how the settled items' fees were booked, which
-- is what will be left once the open items are adjusted.
WITH styles AS (
    SELECT
        gateway, currency,
        bool_or(lines > 0) AND NOT bool_or(lines = 0 AND NOT from_opening) AS all_listed
    FROM payout_gaps
    GROUP BY ALL
),

fees AS (
    SELECT
        gateway, own_currency AS currency, payout_id, coalesce(fee_day, day) AS fee_day, bucket,
        is_unsettled OR bucket = 'before_start' AS is_open,
        CASE WHEN fees_by_day THEN fee_ref END AS day_ref, booked_fee, lump,
        CASE WHEN side = 'gateway' THEN fee ELSE 0 END AS charged
    FROM flows
    WHERE (fee_day IS NOT NULL OR fees_by_day) AND NOT is_brought(gateway, own_currency, fee_day)
    UNION ALL BY NAME
    SELECT
        gateway, currency, payout_id, fee_day, false AS is_open, 'fee' AS lump, booked_fee,
        0 AS charged
    FROM loose_fees
    WHERE fee_day IS NOT NULL
    UNION ALL BY NAME
    SELECT
        gateway, currency, getvariable('start') - 1 AS fee_day, 'opening' AS bucket,
        false AS is_open,
        0 AS booked_fee, unbooked_fees AS charged
    FROM balances
    WHERE unbooked_fees <> 0
),

placed AS (
    SELECT
        fees.*,
        CASE
            WHEN fees_booked = 'monthly' THEN 'month'
            WHEN day_ref IS NOT NULL THEN 'day'
            WHEN payout.from_opening OR (bucket = 'opening' AND all_listed)
                OR is_brought(gateway, currency, payout.first_day) THEN 'opening'
            WHEN payout.lines > 0 THEN 'payout'
            WHEN payout.lines IS NULL AND fees.payout_id IS NOT NULL THEN 'pending'
            WHEN all_listed AND fee_day + getvariable('payout_days') >= gateway_reach THEN 'pending'
            ELSE 'month'
        END AS basis,
        CASE basis
            WHEN 'month' THEN strftime(fee_day, '%Y-%m')
            WHEN 'day' THEN day_ref
            WHEN 'payout' THEN fees.payout_id
            ELSE basis
        END AS name
    FROM fees
    JOIN gateways ON gateway = gateways.name
    JOIN feeds USING (gateway)
    LEFT JOIN styles USING (gateway, currency)
    LEFT JOIN payout_gaps AS payout USING (gateway, currency, payout_id)
),

-- A month's fees are often booked early in the next, from an invoice. Such a booking counts toward
-- the oldest earlier month that is short by exactly that much. Failing that, it counts toward the
-- month before if that has no booking of its own, and it is early or the only one of its month.
shortfalls AS (
    SELECT *, row_number() OVER (PARTITION BY gateway, currency, amount ORDER BY month) AS turn
    FROM (
        SELECT gateway, currency, last_day(fee_day) AS month, sum(charged - booked_fee) AS amount
        FROM placed WHERE basis = 'month' AND bucket IS DISTINCT FROM 'before_start' GROUP BY ALL
    )
    WHERE amount <> 0
),

bookings AS (
    SELECT
        booking.*, shortfalls.month AS exact_month,
        date_trunc('month', booking.day)::DATE - 1 AS month_before
    FROM (
        SELECT
            gateway, currency, day, booked_fee,
            row_number() OVER (PARTITION BY gateway, currency, booked_fee ORDER BY day) AS turn
        FROM loose_fees WHERE fee_day IS NULL
    ) AS booking
    LEFT JOIN shortfalls
        ON shortfalls.gateway = booking.gateway AND shortfalls.currency = booking.currency
        AND shortfalls.amount = booked_fee AND shortfalls.turn = booking.turn
        AND shortfalls.month <= last_day(booking.day)
),

timed AS (
    SELECT
        booking.*,
        exact_month IS NULL AND fees_booked = 'monthly'
            AND (coalesce(booking.day <= calendar.due, false) OR (
                booking.day < last_day(booking.day) - 7
                AND count(*) OVER (PARTITION BY booking.gateway, booking.currency, month_before) = 1
            ))
            AND EXISTS (
                FROM shortfalls
                WHERE gateway = booking.gateway AND currency = booking.currency
                    AND month = month_before
            ) AS is_early
    FROM bookings AS booking
    JOIN gateways ON gateway = name
    LEFT JOIN calendar ON calendar.gateway = booking.gateway AND calendar.day = month_before
),

invoiced AS (
    SELECT
        gateway, currency, 'month' AS basis, false AS is_open, 'fee' AS lump, booked_fee,
        0 AS charged,
        strftime(CASE
            WHEN is_early AND NOT EXISTS (
                FROM timed AS other
                WHERE other.gateway = timed.gateway AND other.currency = timed.currency
                    AND NOT other.is_early
                    AND coalesce(other.exact_month, last_day(other.day)) = timed.month_before
            ) THEN month_before
            ELSE coalesce(exact_month, day)
        END, '%Y-%m') AS name
    FROM timed
),

summed AS (
    SELECT
        gateway, currency, basis, name,
        sum(booked_fee) AS booked,
        sum(charged) AS charged_in_all,
        coalesce(bool_or(booked_fee <> 0 AND lump IS NULL AND NOT is_open), false) AS with_charges,
        with_charges AND sum(2 * booked_fee - charged) FILTER (lump IS NULL AND NOT is_open) >= 0
            AS mostly_with_charges,
        coalesce(sum(booked_fee) FILTER (lump = 'payout'), 0) AS with_payouts,
        coalesce(bool_or(bucket = 'opening'), false) AS has_opening,
        coalesce(sum(booked_fee - charged) FILTER (NOT is_open), 0) AS without_open,
        sum(if(bucket = 'duplicate_entry', 0, booked_fee - charged)) AS with_open,
        sum(if(bucket IN ('duplicate_entry', 'before_start'), 0, booked_fee - charged))
            AS without_earlier,
        sum(if(bucket IN ('duplicate_entry', 'duplicate_line'), 0, booked_fee - charged))
            AS without_duplicates,
        sum(CASE
            WHEN bucket IN ('duplicate_entry', 'duplicate_line') THEN 0
            WHEN bucket = 'fee_netted' THEN booked_fee
            ELSE booked_fee - charged
        END) AS without_netted
    FROM (FROM placed UNION ALL BY NAME FROM invoiced)
    GROUP BY ALL
)

SELECT
    summed.*,
    [without_open, with_open, without_earlier, without_duplicates, without_netted] AS readings,
    CASE
        WHEN 0 IN readings THEN 0
        WHEN mostly_with_charges THEN without_open
        -- The smallest. An invoice covers netted fees too.
        ELSE list_reduce(
            [without_earlier, without_duplicates, if(is_monthly, with_open, without_netted)],
            lambda best, next: if(abs(next) < abs(best), next, best),
            with_open
        )
    END AS difference
FROM summed
JOIN (SELECT name AS gateway, fees_booked = 'monthly' AS is_monthly FROM gateways) USING (gateway)
