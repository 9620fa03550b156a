-- What does each payout pay? One row a payout and currency.
--
-- A format with no payout rows implies them at their stated dates. Just after the start date a
-- payout also holds lines that the book never saw, so there the ledger's larger amount is taken,
-- and the payout check then holds the excess against the opening balance.
WITH booked AS (
    SELECT gateway, currency, ref AS payout_id, min(gross) AS booked_gross
    FROM booked_movements SEMI JOIN openings USING (gateway, currency)
    WHERE is_banked
    GROUP BY ALL
)

SELECT payout.* REPLACE (
    if(implied, 0, own_fee) AS own_fee,
    CASE
        WHEN NOT implied THEN own_gross
        WHEN day BETWEEN getvariable('start') AND getvariable('opening_until')
            THEN least(fees - gross, booked_gross)
        ELSE fees - gross
    END AS own_gross
)
FROM reported_payouts AS payout LEFT JOIN booked USING (gateway, currency, payout_id)
