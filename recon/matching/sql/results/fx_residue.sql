-- Rounding residue, booked or not (ledger minus gateway). One row a gateway, currency and day.
SELECT
    gateway, currency, day, sum(pairs)::BIGINT AS items, sum(pairs * each)::BIGINT AS residue,
    sum(pairs * each * each)::DECIMAL(38) AS squares
FROM (
    SELECT gateway, currency, day, 1 AS pairs, residue::HUGEINT AS each FROM outcomes
    UNION ALL
    SELECT gateway, currency, booked_on, pairs, residue FROM bulk_totals
)
WHERE each <> 0
GROUP BY ALL
