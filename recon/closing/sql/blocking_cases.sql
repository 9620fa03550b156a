-- What stands in the way of the close? One row a kind of break, or a feed that items wait on, with
-- the oldest of its cases in words.
WITH blocking AS (
    SELECT
        break_id, occurred_at, waits_on,
        CASE WHEN is_break THEN bucket END AS cause,
        CASE WHEN waits_on = 'gateway' THEN gateway END AS feed,
        count(*) OVER alike AS items,
        max(due) OVER alike AS needed
    FROM (
        -- What follows from a break of a later period stands for it here.
        SELECT * REPLACE (is_break OR (follows IN (
            SELECT break_id FROM cases WHERE occurred_at > getvariable('ends_at')
        )) IS TRUE AS is_break)
        FROM open_cases
    )
    WHERE (is_break OR waits_on IS NOT NULL) AND occurred_at <= getvariable('ends_at')
    WINDOW alike AS (PARTITION BY cause, waits_on, feed)
    QUALIFY row_number() OVER (alike ORDER BY occurred_at, break_id) <= 3
),

oldest AS (FROM cases SEMI JOIN blocking USING (break_id))

SELECT
    cause AS bucket, blocking.waits_on, feed AS gateway, items, needed,
    list(
        struct_pack(
            break_id, external_ref, explanation, currency, difference,
            day := day_of(told.occurred_at)
        )
        ORDER BY told.occurred_at, break_id
    ) AS oldest
FROM blocking JOIN worded(oldest) AS told USING (break_id)
GROUP BY cause, blocking.waits_on, feed, items, needed
ORDER BY blocking.waits_on NULLS FIRST, items DESC, cause, feed
