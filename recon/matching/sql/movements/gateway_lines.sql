-- The lines, and one more for each implied payout.
FROM reported_lines
UNION ALL BY NAME
SELECT
    payout_id AS id, gateway, 'payout' AS kind, payout_id AS ref, currency, own_gross AS gross,
    0 AS fee, payout_id, paid_at AS "at", day
FROM payout_sums
WHERE implied
