-- Which days and accounts do the report's rows cover, and what do its titles say? One row.
SELECT
    timezone(getvariable('read_book_zone'), min(occurred_at))::DATE AS first_day,
    timezone(getvariable('read_book_zone'), max(occurred_at))::DATE AS last_day,
    (
        SELECT coalesce(list(account ORDER BY account), [])
        FROM (
            SELECT account FROM read_rows
            UNION
            SELECT label FROM read_raw WHERE role = 'heading' AND getvariable('read_has_sections')
        )
    ) AS accounts,
    (
        SELECT coalesce(list(label ORDER BY source_row), [])
        FROM read_raw WHERE role = 'title' AND label IS NOT NULL
    ) AS titles
FROM read_rows
