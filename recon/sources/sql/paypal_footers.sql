-- Do the rows of each section add up to its SF footers? One row a section and currency.
WITH periods AS (
    SELECT source_row AS section, c1 AS period_start, c2 AS period_end
    FROM read_raw
    WHERE upper(c0) = 'SH'
    UNION ALL
    SELECT 0, NULL, NULL
),

summed AS (
    SELECT
        section,
        currency,
        count(*) AS rows,
        sum(amount::HUGEINT - fee) AS moved,
        list_transform(
            [
                sum(greatest(amount, 0)), sum(greatest(-amount, 0)),
                sum(greatest(-fee, 0)), sum(greatest(fee, 0))
            ],
            lambda units: read_rescaled(units, read_decimals(currency), 2)
        ) AS summed
    FROM read_rows
    ASOF JOIN periods ON source_row >= section
    GROUP BY section, currency
),

footers AS (
    SELECT
        section,
        source_row,
        upper(c1) AS currency,
        list_transform([c2, c3, c4, c5], lambda x: read_minor(x)) AS stated,
        read_minor(footer[19]) AS stated_rows,
        list_transform([8, 10, 12, 14], lambda i: read_rescaled(
            read_minor(footer[i]) * CASE footer[i - 1] WHEN 'DR' THEN -1::HUGEINT ELSE 1 END,
            2, read_decimals(upper(c1))
        )) AS balances
    FROM (SELECT *, spare_cells AS footer FROM read_raw WHERE upper(c0) = 'SF')
    ASOF JOIN periods ON source_row >= section
)

SELECT
    currency,
    source_row,
    stated,
    stated_rows,
    coalesce(summed, [0, 0, 0, 0]) AS summed,
    coalesce(rows, 0) AS rows,
    period_start,
    period_end,
    -- Of the available and the total balance, the one that these rows move.
    CASE coalesce(moved, 0)
        WHEN balances[2]::HUGEINT - balances[1] THEN balances[1]
        WHEN balances[4]::HUGEINT - balances[3] THEN balances[3]
    END AS opening,
    opening + coalesce(moved, 0) AS closing
FROM summed
FULL JOIN footers USING (section, currency)
LEFT JOIN periods USING (section)
ORDER BY section, currency
