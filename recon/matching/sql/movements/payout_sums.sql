-- What does each payout pay? One row a payout and currency.
--
-- A format with no payout rows implies them at their stated dates. Just after the start date a
-- payout also holds lines that the book never saw, so there the ledger's larger amount is taken,
-- and the payout check then holds the excess against the opening balance.
SELECT payout.* REPLACE (
    if(implied, 0, own_fee) AS own_fee,
    CASE
        WHEN NOT implied THEN own_gross
        WHEN day >= getvariable('start') THEN least(fees - gross, first_payouts.amount)
        ELSE fees - gross
    END AS own_gross
)
FROM reported_payouts AS payout LEFT JOIN first_payouts USING (gateway, currency, payout_id)
UNION ALL BY NAME
SELECT
    gateway, currency, payout_id, 0 AS lines, 0 AS gross, 0 AS fees, amount AS own_gross,
    0 AS own_fee, unlisted_on AS arrives_on, true AS implied, midnight_of(unlisted_on) AS paid_at,
    unlisted_on AS day
FROM first_payouts
WHERE unlisted_on IS NOT NULL
