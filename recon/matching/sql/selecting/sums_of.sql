-- What do the pairs come to? One row a gateway, currency, payout, pair of days and residue; or one
-- row a reference that has a row in no pair. The references in `skipped` are left out.
CREATE MACRO sums_of(movements, lines, skipped) AS TABLE
WITH
taken_movements AS (FROM query_table(movements) ANTI JOIN query_table(skipped) USING (ref_hash)),
taken_lines AS (FROM query_table(lines) ANTI JOIN query_table(skipped) USING (ref_hash))

SELECT
    CASE WHEN residue IS NULL THEN ref_hash END AS unpaired_hash,
    gateway, currency, payout_id, booked_on, day, residue,
    count(*) AS pairs,
    sum(fee) AS fee,
    sum(amount) AS line_gross,
    sum(line_fee) AS line_fee,
    sum(abs(amount)) AS volume
FROM pairs_of(taken_movements, taken_lines)
GROUP BY ALL
