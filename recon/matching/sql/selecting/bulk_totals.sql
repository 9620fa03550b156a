-- What do the bulk pairs of the whole book come to? One row a gateway, currency, payout, pair of
-- days and residue. They are those of `paired_so_far`, less what goes through the rules after all.
WITH terms AS (
    SELECT *, 1 AS sign FROM paired_so_far
    UNION ALL BY NAME
    SELECT *, -1 AS sign FROM sums_of(ruled_movement_index, ruled_line_index, repeated_refs)
)

SELECT
    gateway, currency, payout_id, booked_on, day, residue,
    sum(sign * COLUMNS('^(pairs|fee|line_gross|line_fee)$'))::BIGINT,
    sum(sign * volume::HUGEINT)::UBIGINT AS volume
FROM terms
WHERE residue IS NOT NULL
GROUP BY ALL
HAVING sum(sign * terms.pairs) <> 0
