-- Would another column of the export, or a word of the ledger's texts, match most of a sample of
-- the unmatched lines? At most one row. `quoted` lists the ids, if they are inside texts.
WITH candidates AS (
    SELECT
        row_id,
        CASE WHEN contains(entry, '=') THEN trim(split_part(entry, '=', 1)) ELSE 'other_refs' END
            AS name,
        unnest(CASE
            WHEN contains(entry, '=') THEN [trim(entry[strpos(entry, '=') + 1:])]
            ELSE regexp_split_to_array(trim(entry), '[\s,|]+')
        END) AS ref,
        1 AS preference
    FROM (SELECT row_id, unnest(string_split(other_refs, ';')) AS entry FROM sampled_lines)
    UNION ALL
    SELECT
        row_id, unnest([NULL, 'original_ref', 'settlement_line_id', 'description']),
        unnest([external_ref, original_ref, settlement_line_id, description]), unnest([0, 2, 2, 2])
    FROM sampled_lines
),

texts AS (SELECT concat_ws(' ', external_ref, memo) AS text FROM sampled_entries),

ledger_words AS (
    SELECT ref, false AS is_quoted
    FROM open_items WHERE gateway = getvariable('gateway') AND side = 'ledger'
    UNION
    SELECT unnest(regexp_extract_all(text, pattern)), true
    FROM texts, (VALUES ('\w+'), ('#?\w+(-\w+)*')) AS patterns (pattern)
)

SELECT
    name, count(DISTINCT row_id) AS hits, (SELECT count(*) FROM sampled_lines) AS sampled,
    list(DISTINCT ref) FILTER (is_quoted) AS quoted
FROM candidates JOIN ledger_words USING (ref)
-- A word is no id unless it has a digit, and an id that is a whole reference was tried already.
WHERE if(is_quoted, regexp_matches(ref, '\d') AND strlen(ref) > 2, name IS NOT NULL)
    AND NOT (is_quoted AND ref IN (
        SELECT external_ref FROM sampled_entries WHERE external_ref IS NOT NULL
    ))
GROUP BY name, preference, is_quoted
HAVING 2 * hits > sampled
ORDER BY hits DESC, is_quoted, preference, name
LIMIT 1
