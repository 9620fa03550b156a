-- The cases, each with the break that it `follows` from, if it does. One row a case.
SELECT
    raised.* REPLACE (
        is_break AND consequences.follows IS NULL AS is_break,
        consequences.follows AS follows,
        coalesce(misfiled.name, detail) AS detail
    )
FROM raised
LEFT JOIN consequences USING (break_id)
LEFT JOIN (
    SELECT follows AS break_id, min(fee_group) AS name FROM consequences GROUP BY ALL
) AS misfiled USING (break_id)
