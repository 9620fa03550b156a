-- How do the entries of new_entries differ from those of old_entries, within a stretch of time?
-- One row a version: 'old' of an entry removed or altered, and 'new' of one added or altered.
WITH old AS NOT MATERIALIZED (
    SELECT ledger_entry_id, transaction_id, account, amount, currency, external_ref, occurred_at
    FROM old_entries
    WHERE epoch_us(occurred_at) BETWEEN getvariable('first_us') AND getvariable('last_us')
),

new AS NOT MATERIALIZED (
    SELECT ledger_entry_id, transaction_id, account, amount, currency, external_ref, occurred_at
    FROM new_entries
    WHERE epoch_us(occurred_at) BETWEEN getvariable('first_us') AND getvariable('last_us')
),

versions AS (
    SELECT 'old' AS version, * FROM (FROM old EXCEPT ALL FROM new)
    UNION ALL
    SELECT 'new', * FROM (FROM new EXCEPT ALL FROM old)
)

SELECT
    CASE
        WHEN count(*) OVER (PARTITION BY ledger_entry_id) > 1 THEN 'altered'
        WHEN version = 'new' THEN 'added'
        ELSE 'removed'
    END AS change,
    *
FROM versions
