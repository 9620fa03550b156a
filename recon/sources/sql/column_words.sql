-- What do the words in each doubtful column say about its rows? One row a column.
-- A word is proven if the balances show that a row which bears it moved its money.
WITH judged AS (
    SELECT
        *,
        {'row': first_row, 'text': text} AS cell,
        regexp_matches(text, '[1-9]') AS is_figure,
        read_is_dated(text) AS is_date
    FROM words
)

SELECT
    name,
    count(*) AS "values",
    coalesce(max(length(text)), 0) AS width,
    arg_min(text, first_row, 3) FILTER (text IS NOT NULL) AS examples,
    coalesce(bool_or(NOT is_date), false) AS is_worded,
    sum(proven_rows) * 2 >= sum(rows) AS is_mostly_proven,
    arg_min(cell, first_row) FILTER (
        text IS NOT NULL AND status IS DISTINCT FROM 'booked' AND proven_rows = 0
    ) AS not_booked,
    arg_min(cell, first_row) FILTER (status = 'unbooked' AND proven_rows = 0) AS unbooked,
    arg_min(cell, first_row) FILTER (is_figure) AS figure,
    bool_or(is_figure AND proven_rows > 0) AS is_proven_figure,
    -- A lone "-" is how many banks write a blank.
    bool_or(sign = 'debit' AND text <> '-') AS has_debit,
    bool_and(coalesce(sign = 'credit' AND length(text) > 2, false)) AS is_all_credit
FROM judged
GROUP BY name
HAVING count(text) > 0
