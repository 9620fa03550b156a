-- The scope of a nightly run: the seeds, and all that is or was tied to them.
CREATE VIEW edges_ever AS FROM edges UNION ALL FROM stored_edges;
CREATE TABLE scope AS FROM reachable(seeds, edges_ever);
CREATE VIEW scoped_edges AS FROM edges WHERE node IN (FROM scope);

CREATE TABLE older_ledger_hits AS SELECT key FROM older_ledger WHERE key IN (FROM scope);
CREATE TABLE further_keys AS FROM scope EXCEPT FROM seeds;

-- Index rows in scope, whether the stored run saw them, this run sees them, or both.
CREATE TABLE ledger_in_scope AS
SELECT
    *,
    part NOT IN getvariable('ledger_new') AS was_live,
    row_id NOT IN (FROM ledger_replaced_since) AS is_live
FROM (
    FROM recent_ledger WHERE key IN (FROM scope)
    UNION ALL
    FROM older_ledger WHERE key IN (FROM older_ledger_hits)
)
WHERE row_id NOT IN (FROM ledger_replaced_before);

CREATE TABLE lines_in_scope AS
SELECT
    *,
    part NOT IN getvariable('lines_new') AS was_live,
    row_id NOT IN (FROM lines_replaced_since) AS is_live
FROM (
    FROM seeded_lines WHERE key IN (FROM seeds)
    UNION ALL
    FROM recent_lines WHERE key IN (FROM further_keys)
    UNION ALL
    FROM older_lines WHERE key IN (FROM further_keys)
)
WHERE row_id NOT IN (FROM lines_replaced_before) AND NOT is_summed(feed, kind);

CREATE VIEW scoped_ledger AS FROM ledger_in_scope WHERE is_live;
CREATE VIEW scoped_lines AS FROM lines_in_scope WHERE is_live;
