-- What may have changed since the stored run? One row a key: those that were open, and those of
-- rows that are new, replaced, or dated after either run's as_of.
CREATE MACRO has_changed(row_id, last_at, new_parts, replaced) AS
    part_of(row_id) IN new_parts OR last_at > getvariable('since')
    OR row_id IN (SELECT row_id FROM query_table(replaced));

CREATE TABLE seeds AS
SELECT key FROM stored_carried
UNION
SELECT key FROM forced_keys
UNION
SELECT key
FROM recent_ledger
WHERE has_changed(row_id, last_at, getvariable('ledger_new'), ledger_replaced_since)
UNION
SELECT unnest([key, coalesce(original_key, key)])
FROM recent_lines
WHERE has_changed(row_id, last_at, getvariable('lines_new'), lines_replaced_since);

-- The older parts are searched by key alone, and only the few hits are then read whole.
CREATE TABLE older_line_hits AS
SELECT key FROM older_lines WHERE key IN (FROM seeds)
UNION
SELECT key FROM older_lines WHERE original_key IN (FROM seeds);

CREATE TABLE seeded_lines AS
FROM recent_lines WHERE key IN (FROM seeds) OR original_key IN (FROM seeds)
UNION ALL
FROM older_lines WHERE key IN (FROM older_line_hits);

CREATE VIEW family_lines AS
SELECT *, coalesce(original_key, key) AS family
FROM seeded_lines
WHERE family IN (FROM seeds) AND NOT is_summed(feed, kind)
    AND row_id NOT IN (FROM lines_replaced_before UNION ALL FROM lines_replaced_since);
