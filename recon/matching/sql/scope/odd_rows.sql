-- Which rows lie under the odd keys, and by which route is each judged?
--
-- 'legs'    a transaction whose movements must be worked out from its legs
-- 'rules'   a plain movement, or a line, that goes through the rules for pairing
-- 'single'  one with nothing on the other side to pair with, so only its age matters
-- 'family'  half of a plain pair, read only for the check of refunds
CREATE TABLE unpaired_keys AS SELECT odd_key AS key FROM pair_totals WHERE odd_key IS NOT NULL;
DELETE FROM pair_totals WHERE odd_key IS NOT NULL;
INSERT INTO odd_keys FROM unpaired_keys;

CREATE TABLE family_keys AS SELECT DISTINCT other AS key FROM scoped_edges WHERE tie = 'family';

CREATE TABLE odd_ledger_index AS
SELECT
    key, node, row_id, legs, scattered, row_id + first_clearing_leg AS clearing_row, gateway_no,
    gross, fee, coalesce(cleared_earlier, last_at) AS "at", day,
    plain AND last_at <= getvariable('as_of')
        AND getvariable('plain_gateways')[gateway_no + 1] IS NOT NULL
        AND if(key = 0, node, key) NOT IN (FROM tied_keys) AS is_simple
FROM scoped_ledger SEMI JOIN odd_keys USING (key)
WHERE plain OR linked OR node IN (FROM tied_keys);

CREATE TABLE odd_line_index AS
SELECT
    key, row_id, day,
    kind IN ('charge', 'refund', 'dispute') AND amount <> 0
        AND getvariable('gateway_of_part')[part] IS NOT NULL AS is_simple
FROM scoped_lines SEMI JOIN (FROM odd_keys UNION ALL FROM family_keys) USING (key)
WHERE last_at <= getvariable('as_of');

CREATE TABLE single_keys AS
SELECT key
FROM (
    SELECT key FROM odd_ledger_index WHERE "at" <= getvariable('as_of')
    UNION ALL
    SELECT key FROM odd_line_index
)
SEMI JOIN unpaired_keys USING (key)
GROUP BY key
HAVING count(*) = 1
UNION ALL
SELECT 0::UBIGINT;

CREATE MACRO is_single(key, day) AS
    key IN (FROM single_keys) AND day >= getvariable('start') AND NOT getvariable('is_extract');

-- Movements in both directions may net, which depends on their other accounts.
CREATE TABLE odd_movements AS
SELECT * EXCLUDE (is_simple), CASE
    WHEN NOT is_simple OR key IN (
        SELECT key FROM odd_ledger_index WHERE key <> 0
        GROUP BY key HAVING min(gross) < 0 AND max(gross) > 0
    ) THEN 'legs'
    WHEN is_single(key, day) THEN 'single'
    ELSE 'rules'
END::ENUM ('legs', 'rules', 'single') AS route
FROM odd_ledger_index;

CREATE TABLE odd_entries AS
WITH whole AS (FROM odd_movements WHERE route = 'legs')
SELECT row_id, key, route FROM legs_of(whole)
UNION ALL
SELECT clearing_row, key, route FROM odd_movements WHERE route <> 'legs';

CREATE TABLE odd_lines AS
SELECT row_id, key, CASE
    WHEN key NOT IN (FROM odd_keys) THEN 'family'
    WHEN is_simple AND is_single(key, day) THEN 'single'
    ELSE 'rules'
END::ENUM ('rules', 'single', 'family') AS route
FROM odd_line_index;
