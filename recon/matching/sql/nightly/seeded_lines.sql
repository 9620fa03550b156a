-- Which lines lie under the seeds, or belong to their families? One row a line.
CREATE TABLE seeded_lines AS
FROM recent_settlements WHERE key IN (FROM seeds) OR original_key IN (FROM seeds)
UNION ALL
FROM seeded_hits_parts WHERE key IN (SELECT key FROM seeded_hits)
UNION ALL BY NAME
FROM stored_line_index WHERE part NOT IN getvariable('settlements_recent');

CREATE VIEW family_lines AS
SELECT *, coalesce(original_key, key) AS family
FROM seeded_lines
WHERE family IN (FROM seeds) AND NOT is_summed(feed, kind)
    AND row_id NOT IN (FROM settlements_replaced_before UNION ALL FROM settlements_replaced_since);
