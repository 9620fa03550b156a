-- Which rows do the full rules need? One row a row_id, with the key that it is filed under.
CREATE TABLE unpaired_keys AS SELECT odd_key AS key FROM pair_totals WHERE odd_key IS NOT NULL;
DELETE FROM pair_totals WHERE odd_key IS NOT NULL;
INSERT INTO odd_keys FROM unpaired_keys;

CREATE TABLE odd_movements AS
SELECT key, key_check, row_id, legs, part, gateway_no, currency, gross, fee, day, last_at
FROM scoped_ledger SEMI JOIN odd_keys USING (key);

CREATE TABLE odd_line_index AS
SELECT * EXCLUDE (position, original_key, original_amount)
FROM scoped_lines SEMI JOIN odd_keys USING (key);

-- A company that converts has many lone pairs that are off by rounding and no more. They need an
-- outcome each, but neither their text nor the other rules. One row a pair.
CREATE TABLE rounded_pairs AS
SELECT
    key, line.feed AS gateway, line.currency, movement.row_id AS ledger_row, movement.gross,
    movement.fee, movement.last_at AS booked_at, movement.day AS booked_day, line.row_id AS line_row,
    line.kind, line.amount, line.fee AS line_fee, line.payout_id, line.last_at AS reported_at,
    line.day AS line_day
FROM odd_movements AS movement
JOIN odd_line_index AS line USING (key, key_check, currency)
SEMI JOIN unpaired_keys USING (key)
WHERE line.plain AND movement.part <> 0 AND movement.gateway_no = getvariable('gateway_of_part')[line.part]
    AND line.original_currency <> line.currency AND sign(movement.gross) = sign(line.amount)
    AND is_rounding(movement.gross::HUGEINT - line.amount, 1) AND NOT getvariable('is_extract')
    AND greatest(movement.last_at, line.last_at) <= getvariable('as_of')
    AND least(movement.day, line.day) >= getvariable('start');

-- Likewise the last few days' sales, which only wait for their line. One row a movement.
CREATE TABLE waiting_movements AS
SELECT key, row_id AS first_row, legs, gateway, currency, gross, fee, day, due
FROM (SELECT *, getvariable('reference_gateways')[gateway_no + 1] AS gateway FROM odd_movements)
JOIN calendar USING (gateway, day)
SEMI JOIN unpaired_keys USING (key)
ANTI JOIN odd_line_index USING (key)
WHERE getvariable('today') <= due AND last_at <= getvariable('as_of') AND day >= getvariable('start')
    AND part <> 0 AND NOT getvariable('is_extract') AND NOT getvariable('every_row');

CREATE VIEW waiting_entries AS
SELECT unnest(range(first_row, first_row + legs)) AS row_id, key FROM waiting_movements;

CREATE TABLE odd_entries AS
SELECT unnest(range(row_id, row_id + legs)) AS row_id, key
FROM odd_movements ANTI JOIN rounded_pairs USING (key);

CREATE TABLE odd_lines AS SELECT row_id, key FROM odd_line_index ANTI JOIN rounded_pairs USING (key);
