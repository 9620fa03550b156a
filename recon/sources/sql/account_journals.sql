-- Which journal is each leg of, in a report sorted by account? One row a leg.
--
-- Two legs that agree on the shared columns and mirror each other are a journal. So is the rest of
-- such a group, if it balances. A leg whose other account is not in the report gets its mirror
-- from the split column. Any other stays by itself.
WITH legs AS (
    SELECT
        read_rows.* EXCLUDE (journal) REPLACE (
            amount * side AS amount, coalesce(other.name, read_other_account(split)) AS split
        ),
        other.name IS NOT NULL AS is_split_listed,
        read_other_account(read_rows.split) IS NULL AND read_rows.split IS NOT NULL AS has_many
    FROM read_rows
    JOIN read_sides USING (account)
    LEFT JOIN read_splits AS other USING (split)
),

counted AS (
    SELECT
        *,
        sum(amount) OVER (PARTITION BY shared, currency) = 0 AS is_balanced,
        sum(amount) OVER (PARTITION BY shared, currency, abs(amount)) = 0 AS is_mirrored,
        json_array(shared, currency, abs(amount)::VARCHAR, CASE
            WHEN split IS NOT NULL THEN if(amount > 0, [account, split], [split, account])
        END)::VARCHAR AS mirror
    FROM legs
),

turns AS (
    SELECT *, CASE
        WHEN split IS NOT NULL OR NOT has_many AND is_mirrored
            AND (NOT is_balanced OR bool_and(is_mirrored) OVER (PARTITION BY shared, currency))
            THEN mirror || row_number() OVER (
                PARTITION BY mirror, amount ORDER BY external_ref, memo, source_row
            )
    END AS turn
    FROM counted
),

paired AS (
    SELECT *, CASE WHEN min(account) OVER twins <> max(account) OVER twins THEN turn END AS pair
    FROM turns
    WINDOW twins AS (PARTITION BY turn)
),

grouped AS (
    SELECT *, CASE
        WHEN pair IS NOT NULL THEN pair
        WHEN split IS NOT NULL AND NOT is_split_listed THEN 'row ' || source_row
        WHEN sum(amount) OVER rest = 0 AND min(account) OVER rest <> max(account) OVER rest
            THEN json_array(shared, currency)::VARCHAR
    END AS journal
    FROM paired
    WINDOW rest AS (
        PARTITION BY shared, currency, pair IS NULL AND (split IS NULL OR is_split_listed)
    )
),

completed AS (
    SELECT *, false AS is_implied FROM grouped
    UNION ALL
    SELECT * REPLACE (split AS account, -amount AS amount), true
    FROM grouped
    WHERE journal = 'row ' || source_row
)

-- A leg has the same key whether the report lists it or only implies it.
SELECT * REPLACE (
    CASE WHEN journal IS NULL THEN ledger_entry_id END AS ledger_entry_id,
    md5(json_array(written::VARCHAR, account, amount::VARCHAR, currency, external_ref)) AS line_key
)
FROM completed
