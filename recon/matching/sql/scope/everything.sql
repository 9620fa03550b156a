-- A run from scratch: every key is in scope, and nothing is carried over.
CREATE VIEW scoped_ledger AS FROM ledger_index;
CREATE VIEW scoped_lines AS FROM line_index WHERE NOT is_summed(feed, kind);
CREATE VIEW scoped_edges AS FROM edges;
CREATE VIEW family_lines AS SELECT *, coalesce(original_key, key) AS family FROM scoped_lines;
