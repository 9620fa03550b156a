-- Add the stored sums, less what the keys in scope contributed to them.
CREATE VIEW ledger_before AS FROM ledger_in_scope WHERE was_live;
CREATE VIEW lines_before AS FROM lines_in_scope WHERE was_live;

CREATE OR REPLACE TABLE pair_totals AS
WITH sums AS (
    SELECT *, 1 AS sign FROM pair_totals
    UNION ALL
    SELECT *, 1 FROM stored_pair_totals
    UNION ALL
    SELECT *, -1 FROM pair_sums(ledger_before, lines_before, stored_odd_keys, getvariable('before'))
)

FROM netted(sums);

-- The stored run kept the rows that were open, so their files need not be read again.
CREATE VIEW unread_entries AS FROM odd_entries ANTI JOIN stored_entries USING (row_id);
CREATE VIEW unread_lines AS FROM odd_lines ANTI JOIN stored_lines USING (row_id);
