-- Posted legs as canonical ledger rows.
SELECT * EXCLUDE (occurred_us), make_timestamptz(occurred_us) AS occurred_at
FROM (SELECT unnest(getvariable('posted'), recursive := true))
