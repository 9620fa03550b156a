-- Does each stated balance follow from the rows before it? One row an account and currency.
-- A file may run oldest or newest first, as a whole or within each day. In the right order, a
-- balance less the sum so far is the same on every row: the opening balance.
WITH ordered AS (
    SELECT
        moves.*,
        way,
        balance - sum(moved) OVER so_far AS opening,
        row_number() OVER so_far AS position
    FROM moves, (VALUES (1, true, 1), (2, true, -1), (3, false, 1), (4, false, -1))
        AS ways (way, by_time, step)
    WHERE EXISTS (FROM moves WHERE balance IS NOT NULL)
    WINDOW so_far AS (
        PARTITION BY way, account, currency
        ORDER BY CASE WHEN by_time THEN moment END, step * source_row
        ROWS UNBOUNDED PRECEDING
    )
),

steps AS (
    SELECT
        *,
        opening - lag(opening IGNORE NULLS) OVER before AS jump,
        moment > lag(moment) OVER before AS goes_forward
    FROM ordered
    WINDOW before AS (PARTITION BY way, account, currency ORDER BY position)
),

tried AS (
    SELECT
        account,
        currency,
        way,
        count(*) FILTER (jump <> 0) AS jumps,
        min(opening) AS opening,
        arg_min({broken_row: source_row, stated: balance, due: balance - jump}, position)
            FILTER (jump <> 0) AS break
    FROM steps
    GROUP BY ALL
    -- The file's own order may disagree with its dates here and there, but not throughout.
    HAVING way <= 2 OR bool_or(goes_forward)
),

best AS (
    SELECT
        account,
        currency,
        arg_min_null(break, way) AS break,
        -- Rows that cancel within a day can fit two orders, which then prove no balance.
        CASE WHEN count(DISTINCT opening) = 1 THEN min(opening) END AS opening
    FROM (
        FROM tried
        QUALIFY rank() OVER (PARTITION BY account, currency ORDER BY jumps, way > 2) = 1
    )
    GROUP BY ALL
),

covered AS (
    SELECT
        account,
        currency,
        min(source_row) AS first_row,
        min(day) AS first_day,
        max(day) AS last_day,
        arg_min(is_whole_day, moment) AS is_whole_day,
        sum(moved) AS moved,
        sum(moved) FILTER (is_before_last_day) AS moved_before_last_day
    FROM (
        SELECT *, day < max(day) OVER (PARTITION BY account, currency) AS is_before_last_day
        FROM moves
    )
    GROUP BY ALL
)

SELECT
    covered.*,
    break.broken_row,
    break.stated,
    break.due,
    opening,
    opening + moved AS closing,
    opening + moved_before_last_day AS last_eve
FROM covered
LEFT JOIN best
    ON best.account IS NOT DISTINCT FROM covered.account AND best.currency = covered.currency
ORDER BY covered.account, covered.currency
