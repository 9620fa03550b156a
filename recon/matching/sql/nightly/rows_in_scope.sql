-- The index rows in scope, whether the stored run saw them, this run sees them, or both.
CREATE TABLE ledger_in_scope AS
SELECT
    *,
    part NOT IN getvariable('ledger_new') AS was_live,
    row_id NOT IN (FROM ledger_replaced_since) AS is_live
FROM (
    FROM recent_ledger WHERE key IN (FROM scope)
    UNION ALL
    FROM ledger_hits_parts WHERE key IN (SELECT key FROM ledger_hits)
    UNION ALL BY NAME
    FROM stored_ledger_index WHERE part NOT IN getvariable('ledger_recent')
)
WHERE row_id NOT IN (FROM ledger_replaced_before);

CREATE TABLE lines_in_scope AS
SELECT
    *,
    part NOT IN getvariable('settlements_new') AS was_live,
    row_id NOT IN (FROM settlements_replaced_since) AS is_live
FROM (
    FROM seeded_lines WHERE key IN (FROM seeds)
    UNION ALL
    FROM recent_settlements WHERE key IN (FROM further_keys)
    UNION ALL
    FROM settlements_hits_parts WHERE key IN (SELECT key FROM settlements_hits)
)
WHERE row_id NOT IN (FROM settlements_replaced_before) AND NOT is_summed(feed, kind);

CREATE VIEW scoped_ledger AS FROM ledger_in_scope WHERE is_live;
CREATE VIEW scoped_lines AS FROM lines_in_scope WHERE is_live;
