-- Which rows lie under the odd keys, and by which route is each judged?
--
-- 'legs'    a transaction whose movements must be worked out from its legs
-- 'rules'   a plain movement, or a line, that goes through all the rules for pairing
-- 'couple'  one of two that have only each other, so only their difference matters
-- 'single'  one with nothing on the other side, so only its age matters
-- 'family'  half of a plain pair, read only for the check of refunds
CREATE TYPE route AS ENUM ('legs', 'rules', 'couple', 'single', 'family');

CREATE TABLE unpaired_keys AS
SELECT DISTINCT odd_key AS key FROM pair_totals WHERE odd_key IS NOT NULL;
INSERT INTO odd_keys FROM unpaired_keys;

CREATE TABLE family_keys AS SELECT DISTINCT other AS key FROM scoped_edges WHERE tie = 'family';

CREATE VIEW found_keys AS FROM odd_keys UNION ALL FROM family_keys;

CREATE TABLE found_ledger AS
SELECT
    key, key_check, node, part, row_id, legs, scattered, first_clearing_leg, plain, gateway_no,
    currency_no, gross, fee, day, cleared_earlier, last_at
FROM scoped_ledger SEMI JOIN found_keys USING (key);

CREATE TABLE found_lines AS
SELECT
    key, key_check, original_key, part, feed, row_id, kind, plain, currency_no, amount, fee,
    original_currency_no, original_amount, payout_id, day, last_at
FROM scoped_lines SEMI JOIN found_keys USING (key);

-- A key that is unpaired in one direction may have been summed in the other, which is taken back.
CREATE TABLE two_way_keys AS
SELECT key
FROM (SELECT key, gross FROM found_ledger UNION ALL SELECT key, amount FROM found_lines)
SEMI JOIN unpaired_keys USING (key)
GROUP BY key
HAVING min(gross) < 0 AND max(gross) >= 0;

CREATE OR REPLACE TABLE pair_totals AS
WITH movements AS (FROM found_ledger SEMI JOIN two_way_keys USING (key)),
lines AS (FROM found_lines SEMI JOIN two_way_keys USING (key)),
sums AS (
    SELECT *, 1 AS sign FROM pair_totals
    UNION ALL
    SELECT *, -1 FROM pair_sums(movements, lines, forced_keys, getvariable('cut'))
)

FROM netted(sums);

CREATE VIEW odd_ledger_index AS
SELECT
    key, key_check, node, row_id, legs, scattered, row_id + first_clearing_leg AS clearing_row,
    gateway_no, gross, fee, coalesce(cleared_earlier, last_at) AS "at", day,
    plain AND last_at <= getvariable('as_of')
        AND getvariable('plain_gateways')[gateway_no + 1] IS NOT NULL
        AND tied IS NULL AS is_plain,
    is_plain AND day >= getvariable('start') AND NOT getvariable('is_extract') AS is_simple
FROM found_ledger
SEMI JOIN odd_keys USING (key)
LEFT JOIN (SELECT key AS tied FROM tied_keys) ON tied = if(key = 0, node, key);

CREATE VIEW odd_line_index AS
SELECT
    key, key_check, row_id, getvariable('gateway_of_part')[part] AS gateway_no,
    kind IN ('charge', 'refund', 'dispute') AND amount <> 0 AND original_amount IS DISTINCT FROM 0
        AND gateway_no IS NOT NULL AND day >= getvariable('start')
        AND NOT getvariable('is_extract') AS is_simple
FROM found_lines
WHERE last_at <= getvariable('as_of');

-- Any other unpaired key has at most one row a side. Rows with no reference, under key 0, are all
-- single.
CREATE TABLE simple_keys AS
WITH lone AS (FROM unpaired_keys ANTI JOIN two_way_keys USING (key)),
movement AS (FROM odd_ledger_index SEMI JOIN lone USING (key) WHERE "at" <= getvariable('as_of')),
line AS (FROM odd_line_index SEMI JOIN lone USING (key))

SELECT key, if(movement.key = line.key, 'couple', 'single')::route AS route
FROM movement FULL JOIN line USING (key)
WHERE route = 'single' OR (
    movement.is_simple AND line.is_simple AND movement.key_check = line.key_check
    AND movement.gateway_no = line.gateway_no AND part_of(movement.row_id) <> 0
)
UNION ALL
SELECT 0::UBIGINT, 'single'::route;

-- Movements in both directions, or beside an opening item, may net. That depends on their accounts.
CREATE TABLE odd_movements AS
SELECT * EXCLUDE (key_check, is_plain, is_simple) REPLACE (CASE
    WHEN is_simple AND route IS NOT NULL THEN route
    WHEN is_plain AND key NOT IN (
        SELECT key FROM found_ledger GROUP BY key HAVING min(gross) < 0 AND max(gross) > 0
        UNION ALL
        SELECT key_of(external_ref) FROM opening_items WHERE side = 'ledger'
    ) THEN 'rules'::route
    ELSE 'legs'::route
END AS route)
FROM odd_ledger_index LEFT JOIN simple_keys USING (key);

CREATE TABLE odd_entries AS
WITH whole AS (FROM odd_movements WHERE route = 'legs')
SELECT row_id, key, route FROM legs_of(whole)
UNION ALL
SELECT clearing_row, key, route FROM odd_movements WHERE route <> 'legs';

CREATE TABLE odd_lines AS
SELECT row_id, key, CASE
    WHEN is_simple AND route IS NOT NULL THEN route
    WHEN key IN (FROM odd_keys) THEN 'rules'::route
    ELSE 'family'::route
END AS route
FROM odd_line_index LEFT JOIN simple_keys USING (key);
