-- How do a feed's rows differ between two readings? One row a batch and currency that differ.
WITH sides AS (
    SELECT is_new, batch, currency, amount, COLUMNS(getvariable('id_column')) AS id,
        struct_pack(*COLUMNS(lambda name: list_contains(getvariable('columns'), name))) AS cells
    FROM (
        SELECT false AS is_new, * FROM rows_before
        UNION ALL SELECT true AS is_new, * FROM rows_after
    )
    JOIN part_batches ON part = part_of(row_id)
),
differing AS (
    SELECT
        coalesce(new.batch, old.batch) AS batch,
        coalesce(new.currency, old.currency) AS currency,
        coalesce(new.amount, 0)::HUGEINT - coalesce(old.amount, 0) AS moved,
        to_json(old.cells) AS was,
        to_json(new.cells) AS now,
        old.id IS NULL AS is_gained,
        new.id IS NULL AS is_lost
    FROM (FROM sides WHERE NOT is_new) AS old
    FULL JOIN (FROM sides WHERE is_new) AS new USING (id, currency)
    WHERE old.cells IS DISTINCT FROM new.cells
)
SELECT
    batch,
    currency,
    count(*) FILTER (is_gained) AS gained,
    count(*) FILTER (is_lost) AS lost,
    count(*) - gained - lost AS changed,
    flatten(list(DISTINCT list_filter(
        getvariable('columns'),
        lambda name: json_extract(was, name)::VARCHAR <> json_extract(now, name)::VARCHAR
            AND NOT (is_gained OR is_lost)
    ))) AS columns,
    sum(moved) AS moved
FROM differing
GROUP BY batch, currency
ORDER BY batch, currency
