-- Nearly every reference has one movement and one line that agree, or one such pair in each
-- direction. The rules would say so whatever else the book holds, so these pairs are taken in bulk.
-- One row a pair, with the ledger's rounding residue; or, with no residue, a row that is in none.
CREATE MACRO pairs_of(movements, lines) AS TABLE
SELECT
    coalesce(line.ref_hash, movement.ref_hash) AS ref_hash,
    CASE
        WHEN (
            movement.is_pairable AND line.is_pairable AND movement.ref_check = line.ref_check
            AND (movement.day < getvariable('start')) = (line.day < getvariable('start'))
            AND abs(movement.day - line.day) <= getvariable('bulk_lag_days')
        ) IS NOT TRUE THEN NULL
        WHEN gross = amount THEN 0
        WHEN is_converted AND line.day >= getvariable('start') AND NOT getvariable('is_extract')
            AND is_rounding(gross::HUGEINT - amount, 1) THEN gross - amount
    END::TINYINT AS residue,
    line.row_id,
    movement.row_id AS ledger_row,
    gateway,
    currency,
    payout_id,
    movement.day AS booked_on,
    line.day,
    amount,
    movement.fee,
    line.fee AS line_fee
FROM query_table(lines) AS line
FULL JOIN query_table(movements) AS movement
    ON way_of(line.ref_hash, amount) = way_of(movement.ref_hash, gross)
