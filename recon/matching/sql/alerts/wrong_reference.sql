-- Would another column of the export match most of a sample of the unmatched lines? At most one
-- row.
WITH candidates AS (
    SELECT
        row_id,
        CASE WHEN contains(entry, '=') THEN trim(split_part(entry, '=', 1)) ELSE 'other_refs' END
            AS name,
        unnest(CASE
            WHEN contains(entry, '=') THEN [trim(entry[strpos(entry, '=') + 1:])]
            ELSE regexp_split_to_array(trim(entry), '[\s,|]+')
        END) AS ref,
        0 AS preference
    FROM (SELECT row_id, unnest(string_split(other_refs, ';')) AS entry FROM sampled_lines)
    UNION ALL
    SELECT
        row_id, unnest(['original_ref', 'settlement_line_id', 'description']),
        unnest([original_ref, settlement_line_id, description]), 1
    FROM sampled_lines
)

SELECT name, count(DISTINCT row_id) AS hits, (SELECT count(*) FROM sampled_lines) AS sampled
FROM candidates
WHERE ref IN (
    SELECT ref FROM open_items WHERE gateway = getvariable('gateway') AND side = 'ledger'
)
GROUP BY name, preference
HAVING 2 * hits > sampled
ORDER BY hits DESC, preference, name
LIMIT 1
