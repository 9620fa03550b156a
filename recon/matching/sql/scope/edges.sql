-- One row a corrected transaction that has no links of its own.
CREATE TABLE corrected_roots AS
SELECT key, node, plain, row_id, legs, scattered
FROM ledger_index
WHERE node IN (SELECT other FROM ledger_links WHERE tie = 'corrects') AND NOT linked;

-- Which keys must be judged together? One row a tie. A corrected transaction that is plain is
-- filed under its reference, so it gets a tie from its node to that key.
CREATE TABLE edges AS
SELECT node, other, tie FROM ledger_links
UNION ALL
SELECT node, other, tie FROM line_links
UNION ALL
SELECT node, key, 'reference' FROM corrected_roots WHERE plain;

-- Every key that can be reached from the keys of `start` along the ties of `ties`.
CREATE MACRO reachable(start, ties) AS TABLE
WITH RECURSIVE
steps AS (
    SELECT node, other FROM query_table(ties) UNION SELECT other, node FROM query_table(ties)
),

reached(key) AS (
    SELECT key FROM query_table(start)
    UNION
    SELECT other FROM reached JOIN steps ON key = node
)

FROM reached;

-- Keys that the full rules must see although their rows may look like a plain pair.
CREATE TABLE forced_keys AS
SELECT key_of(external_ref) AS key FROM opening_items
UNION
SELECT key_of(external_ref) FROM unmatched
UNION
SELECT key_of(payout_id) FROM line_totals WHERE arrives_on IS NOT NULL
UNION
SELECT 0::UBIGINT;

-- Summary books compare a gateway's trade by its daily totals, so those lines are never read.
CREATE MACRO is_summed(feed, kind) AS CASE
    WHEN len(getvariable('summary_gateways')) = 0 THEN false
    ELSE feed IN getvariable('summary_gateways') AND kind IN ('charge', 'refund', 'dispute', 'fee')
END;

-- Did a corrected transaction miss the clearing accounts? The index lacks its references.
CREATE VIEW outside_roots AS FROM corrected_roots WHERE NOT plain;
CREATE VIEW outside_legs AS FROM legs_of(outside_roots);
SELECT EXISTS (FROM outside_roots);
