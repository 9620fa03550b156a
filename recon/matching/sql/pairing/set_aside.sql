-- Which items must not pair under their own reference? One row an item, with the summary journal
-- or the line that takes it, if any does.
--
-- What was settled elsewhere before the start date must not stand in for a row that is missing now.
WITH earlier AS MATERIALIZED (
    SELECT no, side, gateway, ref, due FROM listed_items WHERE NOT is_current
),

unpairable AS (
    FROM idle_holds
    UNION
    SELECT no
    FROM earlier AS item
    WHERE due < getvariable('start') AND NOT EXISTS (
        FROM earlier AS other
        WHERE other.side <> item.side AND other.gateway = item.gateway AND other.ref = item.ref
    )
)

SELECT *
FROM (SELECT *, true AS is_set_aside FROM unpairable FULL JOIN summary_holds USING (no))
FULL JOIN amendments USING (no)
FULL JOIN counterparts USING (no)
FULL JOIN opposites USING (no)
