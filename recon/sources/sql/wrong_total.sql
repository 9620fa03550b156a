-- Which is the first stated total that its rows do not add up to? At most one row.
-- A total may be of a column, of what came in or went out, or of the number of rows. It may cover
-- the rows back to any heading or other total, or, printed above them, those that follow.
WITH one_currency AS (
    SELECT any_value(currency) AS code FROM read_rows HAVING count(DISTINCT currency) = 1
),

measured AS (
    SELECT
        source_row,
        role,
        read_number(split_part(read_shown(amount, currency), ' ', 1)) AS moved,
        list_concat(
            [moved, greatest(moved, 0), least(moved, 0), CASE WHEN role = 'data' THEN 1 END],
            list_transform(figures, lambda x: CASE WHEN role IN ('data', 'left_out')
                THEN read_number(read_plain_major(x, code))
            END)
        ) AS measures
    FROM read_raw
    CROSS JOIN one_currency
    LEFT JOIN read_rows USING (source_row)
),

sums AS MATERIALIZED (
    SELECT
        source_row,
        measure,
        round(coalesce(sum(part) OVER (PARTITION BY measure ORDER BY source_row), 0), 4) AS so_far
    FROM (
        SELECT source_row, role, unnest(measures) AS part,
            generate_subscripts(measures, 1) AS measure
        FROM measured
    )
    QUALIFY role NOT IN ('data', 'left_out') OR source_row = max(source_row) OVER ()
),

totals AS (
    SELECT *
    FROM (
        SELECT source_row, round(read_number(read_plain_major(figure, code)), 4) AS total
        FROM (
            SELECT source_row, code, unnest(CASE
                WHEN is_out_of_line THEN read_loose_figures(spare_cells)[:1] ELSE figures
            END) AS figure
            FROM read_raw, one_currency
            WHERE role = 'control' AND states = 'total'
        )
    )
    WHERE total <> 0
),

reached AS (
    SELECT source_row, total
    FROM (
        SELECT source_row, total, measure, so_far + unnest([total, -total]) AS so_far
        FROM totals JOIN sums USING (source_row)
    )
    SEMI JOIN sums USING (measure, so_far)
)

SELECT source_row, total::VARCHAR AS total
FROM totals
ANTI JOIN reached USING (source_row, total)
ORDER BY source_row, total
LIMIT 1
