-- Which held entries has the source lost? One row an entry, the first twenty.
-- Every day that differs was fetched whole, so an entry that only moved is among the fetched.
SELECT
    ledger_entry_id,
    amount,
    currency,
    make_timestamp(epoch_us(occurred_at))::DATE AS day,
    count(*) OVER () AS vanished
FROM pull_held
WHERE
    pull_day(occurred_at) IN (SELECT day FROM pull_days)
    AND NOT EXISTS (
        SELECT 1 FROM pull_fetched AS fetched
        WHERE trim(fetched.ledger_entry_id, E' \t\r\n' || chr(160)) = pull_held.ledger_entry_id
    )
ORDER BY occurred_at, ledger_entry_id
LIMIT 20
