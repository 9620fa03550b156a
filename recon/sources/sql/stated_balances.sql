-- Which balances are stated above or below an account's rows? One row a balance.
CREATE OR REPLACE TEMP TABLE read_balances AS
WITH placed AS (
    SELECT
        source_row, role, states, figures, balance_text, spare_cells, is_out_of_line, is_outward,
        count(*) FILTER (role = 'heading') OVER (ORDER BY source_row) AS section
    FROM read_raw
),

-- A balance belongs to no account in particular where its section has several.
sections AS (
    SELECT
        section,
        any_value(account) AS account,
        any_value(currency) AS currency,
        min(source_row) AS first_row,
        max(source_row) AS last_row
    FROM (SELECT source_row, section FROM placed WHERE role = 'data')
    JOIN read_moves USING (source_row)
    GROUP BY section
    HAVING count(DISTINCT (account, currency)) = 1
    QUALIFY count(*) OVER (PARTITION BY any_value(account), any_value(currency)) = 1
),

stated AS (
    SELECT
        source_row,
        account,
        currency,
        CASE
            WHEN states <> 'balance' THEN states
            WHEN source_row < first_row THEN 'above'
            ELSE 'below'
        END AS place,
        CASE WHEN is_outward AND balance_text IS NULL THEN -1 ELSE 1 END AS way,
        coalesce(
            CASE WHEN NOT is_out_of_line THEN list_filter(
                list_prepend(balance_text, figures),
                lambda x, i: regexp_matches(x, CASE i WHEN 1 THEN '\d' ELSE '[1-9]' END)
                    AND NOT regexp_matches(x, '^\d\d?\.\d\d?\.\d')
            )[1] END,
            read_loose_figures(spare_cells)[1]
        ) AS written
    FROM placed
    JOIN sections USING (section)
    WHERE role IN ('control', 'heading') AND states IN ('opening', 'closing', 'balance')
        AND source_row NOT BETWEEN first_row AND last_row
),

respelled AS (SELECT *, read_plain_major(written, currency) AS figure FROM stated),

valued AS (
    SELECT
        source_row,
        account,
        currency,
        place,
        CASE WHEN figure LIKE '-%' THEN 1 ELSE way END * CASE
            WHEN getvariable('read_is_minor') THEN read_minor(figure)
            ELSE read_major(figure, read_decimals(currency))
        END AS balance
    FROM respelled
)

FROM valued WHERE balance IS NOT NULL
