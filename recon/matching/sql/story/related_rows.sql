-- Which rows may belong to the story? Those under its references, and their corrections.
INSERT INTO asked_ids SELECT id FROM outcomes WHERE ref IN (FROM asked_refs) AND id IS NOT NULL;

-- An over-refund is about the charge's whole family.
CREATE OR REPLACE TABLE story_family AS
SELECT other AS key
FROM edges WHERE tie = 'family' AND node IN (SELECT key_of(ref) FROM asked_refs);

CREATE OR REPLACE TABLE story_keys AS
WITH RECURSIVE
named AS (SELECT key_of(ref) AS key FROM asked_refs UNION FROM story_family),

nodes(key) AS (
    SELECT node FROM edges WHERE tie IN ('reference', 'line') AND other IN (FROM named)
    UNION
    SELECT hash(id) FROM asked_ids
    UNION
    SELECT CASE WHEN node = key THEN other ELSE node END
    FROM nodes JOIN edges ON key = node OR key = other
    WHERE tie = 'corrects'
)

FROM named
UNION
FROM nodes
UNION
SELECT other FROM edges
WHERE tie = 'reference' AND node IN (SELECT other FROM edges WHERE tie = 'corrects')
    AND node IN (FROM nodes);

-- Key 0 holds all that has no reference, so there a movement is told by its node.
CREATE OR REPLACE TABLE story_ledger_index AS
FROM ledger_index WHERE key IN (FROM story_keys WHERE key <> 0)
UNION ALL
FROM ledger_index WHERE key = 0 AND node IN (FROM story_keys);

CREATE OR REPLACE TABLE story_line_index AS
FROM line_index WHERE key IN (FROM story_keys WHERE key <> 0)
UNION ALL
FROM line_index WHERE key = 0 AND original_key IN (FROM story_keys);

CREATE OR REPLACE TABLE wanted_entries AS SELECT row_id FROM legs_of(story_ledger_index);

CREATE OR REPLACE TABLE wanted_lines AS
SELECT row_id FROM story_line_index
UNION ALL
SELECT row_id
FROM outcomes WHERE side = 'gateway' AND row_id IS NOT NULL AND id IN (FROM asked_ids);
