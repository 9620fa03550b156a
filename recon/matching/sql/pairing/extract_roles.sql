-- An extract of the clearing account shows neither bank legs nor fee legs, so amounts have to say
-- which entries are payouts and which are fees.

-- A payout: it names one, or is the only entry of a payout's amount within the window, with or
-- without the payout's fees.
UPDATE movements
SET is_banked = true, ref = found.payout_id, fee = movements.fee + found.fee,
    gross = gross + found.fee
FROM (
    WITH amounts AS MATERIALIZED (
        SELECT row_number() OVER () AS no, gateway AS lot, currency, payout_id, fee,
            own_gross - fee AS amount, booked_from AS first_day, booked_by AS last_day
        FROM (SELECT *, unnest(list_distinct([0, fees])) AS fee FROM payout_windows)
    ),

    named AS (
        SELECT movement.no, payout_id,
            CASE WHEN movement.gross = own_gross - fees THEN fees ELSE 0 END AS fee
        FROM movements AS movement
        JOIN payout_sums AS payout USING (gateway, currency)
        WHERE ref = payout_id AND movement.gross < 0 AND movement.gross <> -fees
    ),

    offers AS (
        SELECT no, gateway AS lot, currency, gross AS amount, day
        FROM movements AS movement
        WHERE no NOT IN (SELECT no FROM named)
            AND NOT EXISTS (
                FROM gateway_lines WHERE gateway = movement.gateway AND ref = movement.ref
            )
    ),

    wants AS (FROM amounts WHERE payout_id NOT IN (SELECT payout_id FROM named))

    FROM named
    UNION ALL
    SELECT offer_no, payout_id, fee FROM unique_pairs(wants, offers) JOIN amounts ON no = want_no
) AS found
WHERE movements.no = found.no;

-- A fee: it takes out exactly the fees of its reference, of a payout or of a month, and no line
-- under its reference has its amount.
UPDATE movements
SET fee = fee - gross, gross = 0
WHERE NOT is_banked AND gross < 0
    AND NOT EXISTS (
        FROM gateway_lines AS line
        WHERE line.gateway = movements.gateway AND line.ref = movements.ref
            AND line.gross = movements.gross
    )
    AND (
        (gateway, currency, ref, -gross)
            IN (SELECT (gateway, currency, ref, fee) FROM gateway_lines)
        OR EXISTS (
            FROM (
                SELECT gateway, currency, fees, first_day, day AS last_day FROM payout_sums
                UNION ALL
                SELECT gateway, currency, fee, day, day FROM gateway_lines WHERE kind = 'fee'
                UNION ALL
                SELECT feed, currency, sum(fee)::HUGEINT, min(day), last_day(day)
                FROM line_totals GROUP BY feed, currency, last_day(day)
            ) AS charged
            WHERE charged.gateway = movements.gateway AND charged.currency = movements.currency
                AND charged.fees = -movements.gross
                AND movements.day BETWEEN charged.first_day AND charged.last_day + 31
        )
    );
