-- Which keys must the next run judge again even if no row changes? Those that are open, and those
-- whose outcome rests on more than their own rows.
CREATE VIEW unsettled AS
SELECT key FROM new_outcomes
WHERE is_open OR gateway IN getvariable('summary_gateways') OR getvariable('is_extract')
UNION ALL
SELECT key FROM odd_entries WHERE part_of(row_id) = 0
UNION ALL
SELECT node FROM edges WHERE tie = 'family'
UNION ALL
SELECT key FROM forced_keys;

CREATE TABLE carried AS
SELECT key, key IN (FROM found_keys) AS is_kept FROM reachable(unsettled, scoped_edges);

-- Their rows are kept with the run: both those of the indexes, and the text. Posts still in
-- the journal (part 0) will get other row ids, so theirs are not.
CREATE VIEW carried_ledger_index AS FROM found_ledger SEMI JOIN carried USING (key) WHERE part <> 0;
CREATE VIEW carried_line_index AS FROM found_lines SEMI JOIN carried USING (key);

CREATE VIEW carried_entries AS
FROM work_entries
WHERE part_of(row_id) <> 0
    AND row_id IN (SELECT row_id FROM odd_entries SEMI JOIN carried USING (key));

CREATE VIEW carried_lines AS
FROM work_lines WHERE row_id IN (SELECT row_id FROM odd_lines SEMI JOIN carried USING (key));
