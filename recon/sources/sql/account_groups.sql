-- Which rows may be one whole transaction, since each names another of them as its split? One row
-- an example, with what it puts on each account. A few for each set of accounts are enough.
WITH sums AS (
    SELECT shared, currency, account, sum(amount) AS amount, list(DISTINCT other.name) AS splits
    FROM read_rows
    LEFT JOIN read_splits AS other USING (split)
    WHERE other.name IS NOT NULL OR read_other_account(split) IS NULL
    GROUP BY ALL
    HAVING sum(amount) <> 0
),

examples AS (
    SELECT list(account ORDER BY account) AS accounts, list(amount ORDER BY account) AS amounts
    FROM sums
    GROUP BY shared, currency
    HAVING count(*) > 1 AND list_has_any(list(account), flatten(list(splits)))
        AND list_has_all(list(account), flatten(list(splits)))
)

FROM examples
QUALIFY row_number() OVER (PARTITION BY accounts ORDER BY amounts) <= 5
ORDER BY len(accounts), accounts, amounts
