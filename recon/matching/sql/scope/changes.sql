-- The scope of a nightly run: the seeds, and all that is or was tied to them.
CREATE VIEW edges_ever AS FROM edges UNION ALL FROM stored_edges;
CREATE TABLE scope AS FROM reachable(seeds, edges_ever);
CREATE VIEW scoped_edges AS FROM edges WHERE node IN (FROM scope);

-- Index rows in scope, whether the stored run saw them, this run sees them, or both.
CREATE TABLE ledger_in_scope AS
SELECT
    *,
    part NOT IN getvariable('ledger_new') AS was_live,
    row_id NOT IN (FROM ledger_replaced_since) AS is_live
FROM every_ledger
WHERE key IN (FROM scope) AND row_id NOT IN (FROM ledger_replaced_before);

CREATE TABLE lines_in_scope AS
SELECT
    *,
    part NOT IN getvariable('lines_new') AS was_live,
    row_id NOT IN (FROM lines_replaced_since) AS is_live
FROM (
    FROM seeded_lines WHERE key IN (FROM seeds)
    UNION ALL
    FROM every_lines WHERE key IN (FROM scope EXCEPT FROM seeds)
)
WHERE row_id NOT IN (FROM lines_replaced_before) AND NOT is_summed(feed, kind);

CREATE VIEW scoped_ledger AS FROM ledger_in_scope WHERE is_live;
CREATE VIEW scoped_lines AS FROM lines_in_scope WHERE is_live;
