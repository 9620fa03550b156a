-- Which fees does each booking settle? One row a booking or fee that does, or is, with its `home`:
-- the place where the two are compared.
--
-- A bill is what is still unbooked of one line, day, payout or month: all of it, its fee lines
-- alone, or the rest. A booking takes the bill of its amount, or failing that the nearest. Each
-- round takes one kind of bill, the surest and smallest first, so that its bills never overlap.
-- What a booking leaves unpaid, or overpays, stays behind as a fee for the next round.
WITH RECURSIVE rounds AS (
    SELECT
        row_number() OVER (
            ORDER BY gateway, currency, booking_no, fee_day, payout_id, amount, is_fee_line,
                is_single
        ) AS no,
        gateway, currency, booking_no, names, with_unlisted, is_fee_line, is_single, is_open,
        amount::HUGEINT AS amount,
        {payout_id: payout_id, fee_day: fee_day, day_ref: day_ref, is_month: false} AS place,
        if(false, place, NULL) AS home
    FROM (
        FROM unbooked_fees
        UNION ALL BY NAME
        SELECT * EXCLUDE (no), no AS booking_no, booked_fee AS amount FROM fee_bookings
    )
    UNION ALL (
        WITH free AS MATERIALIZED (
            SELECT *, place.fee_day AS day, strftime(day, '%Y-%m') AS month
            FROM rounds WHERE home IS NULL
        ),

        -- Scope 1 is a line or a single booking, 2 a day, 3 a payout and 4 a month.
        billed AS MATERIALIZED (
            SELECT *, scope * 3 + unnest([0, 1 + is_fee_line::INT]) AS kind
            FROM (
                SELECT *, unnest([1, 2, 3, 4]) AS scope,
                    unnest([if(is_single, no::VARCHAR, NULL), day::VARCHAR, place.payout_id, month])
                        AS name
                FROM free WHERE booking_no IS NULL
            )
            WHERE name IS NOT NULL AND (scope IN (1, 4) OR NOT place.is_month)
        ),

        bills AS MATERIALIZED (
            SELECT
                bill.*,
                CASE scope WHEN 3 THEN payout.day WHEN 4 THEN last_day(bill.day) ELSE bill.day END
                    AS dated,
                CASE scope WHEN 3 THEN booked_from WHEN 4 THEN dated - 7 ELSE earliest END AS opens,
                CASE scope WHEN 3 THEN booked_by WHEN 4 THEN dated + 31 ELSE due END AS closes,
                CASE
                    WHEN scope = 4 THEN struct_update(
                        place, payout_id := NULL::VARCHAR, day_ref := NULL::VARCHAR,
                        is_month := true
                    )
                    WHEN scope = 3 THEN struct_update(
                        place, fee_day := coalesce(dated, bill.day), day_ref := NULL::VARCHAR
                    )
                    WHEN match_by = 'day' AND fees_booked = 'payout' AND scope = 2
                        THEN struct_update(place, day_ref := bill.day::VARCHAR)
                    ELSE place
                END AS home,
                row_number() OVER (
                    PARTITION BY bill.gateway, bill.currency, kind, bill.day, amount
                    ORDER BY bill.name
                ) AS copy
            FROM (
                SELECT gateway, currency, scope, kind, name, sum(amount) AS amount, min(day) AS day,
                    arg_max(place, (abs(amount), no)) AS place, bool_and(is_open) AS is_open,
                    bool_and(is_fee_line) AS is_fee_line
                FROM billed GROUP BY ALL
            ) AS bill
            JOIN gateways ON bill.gateway = gateways.name
            LEFT JOIN calendar USING (gateway, day)
            LEFT JOIN payout_windows AS payout
                ON scope = 3 AND payout.gateway = bill.gateway AND payout.currency = bill.currency
                AND payout.payout_id = bill.name
            WHERE amount <> 0
        ),

        -- Bookings may also pay together, a day's or a month's.
        offered AS MATERIALIZED (
            SELECT *, unnest([1, 2, 4]) AS scope,
                unnest(if(names IS NULL, [no::VARCHAR, day::VARCHAR, month], [NULL, names, NULL]))
                    AS name
            FROM free WHERE booking_no IS NOT NULL
        ),

        offers AS MATERIALIZED (
            SELECT *, row_number() OVER (
                PARTITION BY gateway, currency, scope, names, day, amount ORDER BY no
            ) AS copy
            FROM (
                SELECT gateway, currency, scope, name, names, sum(amount) AS amount, min(no) AS no,
                    max(day) AS day, bool_or(with_unlisted) AS with_unlisted
                FROM offered WHERE name IS NOT NULL GROUP BY ALL
            )
        ),

        candidates AS (
            SELECT offer, bill, if(offer.day BETWEEN opens AND closes, 0, 1) AS doubt
            FROM offers AS offer JOIN bills AS bill USING (gateway, currency, amount, copy)
            WHERE names IS NULL AND if(
                offer.scope = 4, offer.name = bill.name, offer.day >= least(opens, bill.day)
            )
            UNION ALL
            SELECT offer, bill, CASE
                WHEN offer.amount = bill.amount THEN 0
                WHEN 2 * abs(offer.amount - bill.amount) < abs(bill.amount) THEN 2
                ELSE 3
            END AS doubt
            FROM (
                FROM offers WHERE scope = 2 AND NOT with_unlisted
                -- An entry and its reversal pay nothing.
                QUALIFY sum(amount) OVER (PARTITION BY gateway, currency, abs(amount)) <> 0
            ) AS offer
            -- Fees that are missing with their open items are no reason to think a booking wrong.
            JOIN (FROM bills WHERE scope > 1 AND NOT is_open) AS bill USING (gateway, currency)
            WHERE CASE
                WHEN names IS NOT NULL THEN names = bill.name AND doubt < 3
                WHEN bill.scope = 2 AND NOT is_fee_line THEN offer.day = bill.day
                ELSE offer.day BETWEEN opens AND closes
            END
        ),

        choices AS (
            SELECT *, (doubt, offer.scope, bill.kind) AS round, (
                doubt, abs(abs(offer.amount) - abs(bill.amount)), bill.dated > offer.day,
                abs(offer.day - bill.dated), bill.kind, bill.name, offer.no
            ) AS distance
            FROM candidates
            QUALIFY distance = min(distance) OVER (
                PARTITION BY offer.gateway, offer.currency, offer.scope, offer.name
            )
        ),

        chosen AS MATERIALIZED (
            SELECT offer, bill, bill.gateway, bill.currency
            FROM choices
            QUALIFY round = min(round) OVER (PARTITION BY bill.gateway, bill.currency)
                AND distance = min(distance) OVER (
                    PARTITION BY bill.gateway, bill.currency, round, bill.name
                )
        ),

        taken AS (
            SELECT no, bill.home
            FROM chosen JOIN billed USING (gateway, currency)
            WHERE kind = bill.kind AND name = bill.name
            UNION ALL
            SELECT no, bill.home
            FROM chosen JOIN offered USING (gateway, currency)
            WHERE scope = offer.scope AND name = offer.name
        )

        SELECT free.* EXCLUDE (day, month) REPLACE (taken.home AS home)
        FROM free SEMI JOIN chosen USING (gateway, currency) LEFT JOIN taken USING (no)
        UNION ALL
        SELECT
            -offer.no, gateway, currency, NULL, NULL, NULL, bill.is_fee_line, true, false,
            bill.amount - offer.amount, bill.home, NULL
        FROM chosen
        WHERE bill.amount <> offer.amount
    )
)

SELECT gateway, currency, booking_no, amount, place, home FROM rounds WHERE home IS NOT NULL
