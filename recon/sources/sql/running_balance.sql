-- Does each stated balance follow from the rows before it? One row an account and currency.
-- A file may run oldest or newest first, as a whole or within each day. In the right order, a
-- balance less the sum so far is the same on every row: the opening balance.
WITH moves AS (
    FROM read_moves
    UNION ALL BY NAME
    SELECT *, 0 AS moved FROM read_balances
),

ways AS (
    SELECT *, row_number() OVER (ORDER BY by_time DESC, step DESC, side DESC, above) AS way
    FROM (VALUES (true), (false)) AS sorts (by_time),
        (VALUES (1), (-1)) AS directions (step),
        -- Reports print an account's balance on its normal side.
        (FROM (VALUES (1), (-1)) AS sides (side) WHERE side = 1 OR getvariable('read_has_sides')),
        -- A balance with no other name is the opening one at one end and the closing at the other.
        (
            FROM (VALUES (-1), (1)) AS ends (above)
            WHERE above = -1 OR EXISTS (FROM read_balances WHERE place IN ('above', 'below'))
        )
),

ordered AS (
    SELECT
        moves.*,
        way,
        by_time,
        side,
        side * balance - sum(moved) OVER so_far AS opening,
        row_number() OVER so_far AS position
    FROM moves, ways
    WHERE EXISTS (FROM moves WHERE balance IS NOT NULL)
    WINDOW so_far AS (
        PARTITION BY way, account, currency
        ORDER BY
            CASE place
                WHEN 'opening' THEN -1 WHEN 'closing' THEN 1
                WHEN 'above' THEN above WHEN 'below' THEN -above ELSE 0
            END,
            CASE WHEN by_time THEN moment END,
            step * source_row
        ROWS UNBOUNDED PRECEDING
    )
),

steps AS (
    SELECT
        *,
        opening - lag(opening IGNORE NULLS) OVER before AS jump,
        moment > lag(moment) OVER before AS goes_forward,
        -- A row is proven by a balance before it and one at or after it.
        position > min(position) FILTER (balance IS NOT NULL) OVER whole
            AND position <= max(position) FILTER (balance IS NOT NULL) OVER whole AS is_proven
    FROM ordered
    WINDOW whole AS (PARTITION BY way, account, currency), before AS (whole ORDER BY position)
),

tried AS (
    SELECT
        account,
        currency,
        way,
        by_time,
        count(*) FILTER (jump <> 0) AS jumps,
        min(opening) AS opening,
        arg_min({broken_row: source_row, stated: balance, due: balance - side * jump}, position)
            FILTER (jump <> 0) AS break,
        CASE WHEN bool_or(is_proven AND place IS NULL)
            THEN coalesce(list(source_row) FILTER (NOT is_proven AND place IS NULL), [])
        END AS unproven
    FROM steps
    GROUP BY ALL
    -- The file's own order may disagree with its dates here and there, but not throughout.
    HAVING by_time OR bool_or(goes_forward)
),

best AS (
    SELECT
        account,
        currency,
        arg_min_null(break, way) AS break,
        arg_min_null(unproven, way) AS unproven,
        -- Rows that cancel within a day can fit two orders, which then prove no balance.
        CASE WHEN count(DISTINCT opening) = 1 THEN min(opening) END AS opening
    FROM (
        FROM tried
        QUALIFY rank() OVER (PARTITION BY account, currency ORDER BY jumps, NOT by_time) = 1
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
        FROM read_moves
    )
    GROUP BY ALL
)

SELECT
    covered.*,
    break.broken_row,
    break.stated,
    break.due,
    unproven,
    opening,
    opening + moved AS closing,
    opening + moved_before_last_day AS last_eve
FROM covered
LEFT JOIN best
    ON best.account IS NOT DISTINCT FROM covered.account AND best.currency = covered.currency
ORDER BY covered.account, covered.currency
