-- Is every amount read as money in, with no sign to show that? A row that was left out can show a
-- minus too. A plus shows nothing about the rows that lack one.
SELECT
    NOT EXISTS (FROM read_rows WHERE amount < 0)
    AND NOT coalesce(
        bool_or(regexp_matches(figures[1], '[-−–(]')) OR bool_and(contains(figures[1], '+')), false
    )
FROM read_raw
WHERE role IN ('data', 'left_out')
