-- A format with no payout rows implies them at their stated dates. Just after the start date a
-- payout also holds lines that the book never saw, so there the ledger's larger amount is taken,
-- and the payout check then holds the excess against the opening balance.
UPDATE payout_sums
SET own_fee = 0, own_gross = least(fees - gross, (
    SELECT min(movement.gross)
    FROM movements AS movement
    SEMI JOIN openings USING (gateway, currency)
    WHERE movement.gateway = payout_sums.gateway AND movement.currency = payout_sums.currency
        AND movement.ref = payout_sums.payout_id AND movement.is_banked
        AND payout_sums.day BETWEEN getvariable('start') AND getvariable('opening_until')
))
WHERE implied;

INSERT INTO gateway_lines BY NAME
SELECT
    payout_id AS id, gateway, 'payout' AS kind, payout_id AS ref, currency, own_gross AS gross,
    0 AS fee, payout_id, paid_at AS "at", day, key_of(payout_id) AS key
FROM payout_sums
WHERE implied;
