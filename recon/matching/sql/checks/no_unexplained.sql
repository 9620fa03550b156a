-- The shape of an amount that a row of the bridge cannot explain, for books that can have none.
-- `gross` is as its `side` has it, and leaves the row `taken_from` for that of the `bucket`.
SELECT
    NULL::VARCHAR AS break_id, NULL::VARCHAR AS bucket, NULL::VARCHAR AS taken_from,
    NULL::VARCHAR AS gateway, NULL::VARCHAR AS side, NULL::VARCHAR AS id, NULL::VARCHAR AS ref,
    NULL::VARCHAR AS currency, NULL::BIGINT AS gross, NULL::TIMESTAMPTZ AS "at", NULL::DATE AS due,
    NULL::VARCHAR AS detail
LIMIT 0
