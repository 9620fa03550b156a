-- What do the file's amounts prove about its decimal mark? One row for each of '.', ',' and '?'
-- (could be either), with the first cell that shows it, earliest first.
WITH judged AS (
    SELECT
        source_row,
        cell,
        spelled,
        CASE
            WHEN regexp_matches(digits, '\.(\d\d?|\d{4,})$|[, ].*\.|,.*,|^(0?|\d{4,})\.\d+$')
                THEN '.'
            WHEN regexp_matches(digits, ',(\d\d?|\d{4,})$|[. ].*,|\..*\.|^(0?|\d{4,}),\d+$')
                THEN ','
            -- Minor units have no decimals, and three are what a dinar is expected to have.
            WHEN is_minor AND contains(digits, ',') THEN NULL
            WHEN NOT is_minor AND read_decimals(code) = 3 AND contains(digits, '.') THEN NULL
            ELSE '?'
        END AS mark
    FROM (
        SELECT *, read_digits(spelled) AS digits
        FROM amounts
        WHERE regexp_matches(spelled, '[.,]\d') AND NOT regexp_matches(spelled, '\d[Ee][+-]')
    )
)

SELECT
    mark,
    min(source_row),
    arg_min(cell, (source_row, cell)),
    arg_min(spelled, (source_row, cell))
FROM judged
WHERE mark IS NOT NULL
GROUP BY mark
ORDER BY 2, 3
