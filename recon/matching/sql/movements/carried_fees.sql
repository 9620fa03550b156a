-- Which summary journals bring a payout's earlier month forward? One row a movement that does.
--
-- That month's journal books its sales and fees, and leaves the net on an account of its own, so it
-- is no movement. The next takes the net from there, and with it the fees booked on that day.
WITH brought AS (
    SELECT no, movement.gateway, movement.currency, min(earlier.day) AS day
    FROM booked_movements AS movement
    JOIN gateways ON gateway = name
    JOIN (
        SELECT owner, gateway, ref, account, currency, sum(amount) AS amount
        FROM filed_legs WHERE role = 'other' GROUP BY ALL
    ) AS leg
        ON leg.owner = movement.transaction_id AND leg.gateway = movement.gateway
        AND leg.currency = movement.currency AND leg.ref IS NOT DISTINCT FROM movement.ref
    JOIN ledger_totals AS earlier
        ON earlier.account = leg.account AND earlier.currency = leg.currency
        AND -leg.amount IN (earlier.debits, earlier.credits, earlier.debits + earlier.credits)
    WHERE match_by = 'payout' AND leg.amount <> 0 AND NOT is_banked AND EXISTS (
        FROM reported_payouts AS payout
        WHERE payout.gateway = movement.gateway AND payout.currency = movement.currency
            AND earlier.day BETWEEN first_day AND last_day(first_day)
            AND least(payout.last_day, movement.day) > last_day(first_day)
    )
    GROUP BY ALL
),

-- Other fees of that day are in movements.
fees AS (
    SELECT no, debits + credits AS fee
    FROM brought
    JOIN gateways ON gateway = name
    JOIN ledger_totals USING (currency, day)
    WHERE account IN fee_accounts
    UNION ALL
    SELECT no, -fee
    FROM brought
    JOIN gateways AS own ON gateway = own.name
    JOIN (
        SELECT gateway AS other, currency, day, fee FROM booked_movements
        UNION ALL
        SELECT name, currency, whole.day, fee
        FROM whole_movements AS whole
        JOIN ruled_entries USING (row_id)
        JOIN gateways ON account = clearing_account
        UNION ALL
        SELECT gateway, currency, booked_on, fee FROM bulk_totals
    ) USING (currency, day)
    JOIN gateways AS sharing ON other = sharing.name
    WHERE list_has_any(own.fee_accounts, sharing.fee_accounts)
)

SELECT no, sum(fee)::BIGINT AS own_fee FROM fees GROUP BY no
