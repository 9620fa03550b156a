-- What is each row of the file: a transaction, or something printed around them? One row a row.
-- Only a row with no date of its own can be anything but a transaction.
WITH labelled AS (
    SELECT
        * EXCLUDE (cells),
        CASE
            WHEN NOT coalesce(regexp_matches(time_text, '^(\d{1,4}[-/.]\d\d?[-/.]\d|\d{8})'), false)
            THEN list_filter(
                list_transform(cells, lambda c: read_trimmed(c)), lambda c: c IS NOT NULL
            )
        END AS filled,
        CASE WHEN width > header_width
            THEN trim(array_to_string(cells[header_width + 1:], '')) <> ''
        END AS overflows,
        CASE WHEN NOT is_kept THEN cells END AS skipped_cells,
        CASE WHEN width < header_width THEN cells[-1] END AS last_cell
    FROM numbered
)

SELECT
    * EXCLUDE (filled, time_text, time_name, header_width, is_title, is_kept),
    filled[1] AS label,
    CASE
        WHEN is_title THEN 'title'
        WHEN NOT is_kept THEN 'skipped'
        WHEN filled IS NULL THEN 'data'
        WHEN len(filled) = 0 THEN 'blank'
        WHEN read_letters(time_text) = read_letters(time_name) THEN 'header'
        WHEN (time_text IS NULL OR time_text = filled[1]) AND regexp_matches(
            lower(filled[1]),
            '^((grand |sub)?totals?|sum|summe|gesamt|net movement'
            || '|(beginning|opening|closing|ending) balance)'
            || CASE WHEN getvariable('read_sections') THEN '($|[ :])' ELSE '( for .*|:)?$' END
        ) THEN 'total'
        WHEN len(filled) = 1 AND getvariable('read_sections') THEN 'heading'
        -- A sentence by itself, such as "Generated on ...". The stump of a row is not one.
        WHEN len(filled) = 1 AND regexp_matches(filled[1], '^(#|[\pL*(-].*\pL\pL.* \S|[^\pL\d]+$)')
            AND NOT (ends_in_mid_line AND width < header_width) THEN 'note'
        ELSE 'data'
    END AS role
FROM labelled
