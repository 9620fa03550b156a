-- The scope of a nightly run: the seeds, and all that is or was tied to them.
CREATE VIEW edges_ever AS FROM edges UNION ALL FROM stored_edges;
CREATE TABLE further_keys AS FROM reachable(seeds, edges_ever) EXCEPT FROM seeds;
CREATE VIEW scope AS FROM seeds UNION ALL FROM further_keys;
CREATE VIEW scoped_edges AS FROM edges WHERE node IN (FROM scope);

-- One row a key and older part that has rows still to be read.
CREATE TABLE ledger_hits AS
SELECT key, part FROM older_ledger WHERE key IN (FROM scope EXCEPT FROM kept_keys);
CREATE TABLE settlements_hits AS
SELECT key, part FROM older_settlements WHERE key IN (FROM further_keys);
