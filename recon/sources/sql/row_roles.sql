-- What is each row of the file: a transaction, or something printed around them? One row a row.
-- "states" is what its label says that it states, if it has such a label.
SELECT
    * EXCLUDE (cells, filled, time_text, time_name, header_width, is_title),
    CASE WHEN width > header_width
        THEN trim(array_to_string(cells[header_width + 1:], '')) <> ''
    END AS overflows,
    CASE WHEN left_out IS NOT NULL OR states IS NOT NULL THEN cells END AS spare_cells,
    CASE WHEN width < header_width THEN cells[-1] END AS last_cell,
    is_title OR width < header_width AS is_out_of_line,
    filled[1] AS label,
    CASE
        -- A bare "Balance" among the titles may be that of the day of the download.
        WHEN is_title AND coalesce(states, 'balance') IN ('balance', 'aside') THEN 'title'
        WHEN left_out = '' THEN 'frame'
        WHEN is_heading_with_balance THEN 'heading'
        WHEN states IS NOT NULL THEN 'control'
        WHEN filled IS NOT NULL AND read_letters(time_text) = read_letters(time_name) THEN 'header'
        WHEN left_out IS NOT NULL THEN 'left_out'
        WHEN filled IS NULL THEN 'data'
        WHEN len(filled) = 0 THEN 'blank'
        WHEN len(filled) = 1 AND regexp_matches(filled[1], getvariable('read_heading'))
            THEN 'heading'
        -- A sentence by itself, such as "Generated on ...". The stump of a row is not one.
        WHEN len(filled) = 1 AND regexp_matches(filled[1], '^(#|[\pL*(-].*\pL\pL.* \S|[^\pL\d]+$)')
            AND NOT (ends_in_mid_line AND width < header_width) THEN 'note'
        ELSE 'data'
    END AS role
FROM labelled
