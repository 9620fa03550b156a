-- Do downloads list a day's amount under different ids or words, with none that lists them all?
-- The one row is the first such amount, with a line of it from two downloads. `listed` has each
-- `download`'s lines; `is_unproven` marks those that no balances can be held against.
WITH worded AS (
    SELECT
        {account: account, currency: currency, booked_on: booked_on, amount: amount} AS money,
        download,
        reference,
        description,
        count(*) AS lines,
        bool_or(is_unproven) AS is_unproven,
        min({source_row: source_row, source_file: source_file}) AS place
    FROM listed
    GROUP BY ALL
),

counted AS (
    SELECT
        *,
        struct_insert(place, words := coalesce(reference, description, '')) AS line,
        sum(lines) OVER (PARTITION BY money, download) AS in_download,
        row_number() OVER (
            PARTITION BY money, reference, description ORDER BY lines DESC, download
        ) = 1 AS is_kept
    FROM worded
)

SELECT
    money.currency,
    money.booked_on,
    money.amount,
    arg_min(line, (download, place)) FILTER (is_kept) AS earlier,
    arg_max(line, (download, place)) FILTER (is_kept) AS later
FROM counted
GROUP BY money
HAVING bool_or(is_unproven) AND sum(lines) FILTER (is_kept) > max(in_download)
ORDER BY money
LIMIT 1
