-- Which entry does one report of the batch have, and another of that day and account lack? At most
-- one row.
SELECT entry.*, day_of(occurred_at) AS day, source
FROM new_rows AS entry
JOIN spans ON epoch_us(occurred_at) BETWEEN first_us AND last_us AND account IN accounts
ANTI JOIN new_rows AS own
    ON own.ledger_entry_id = entry.ledger_entry_id AND own.source_file = source
ORDER BY entry.row_id
LIMIT 1
