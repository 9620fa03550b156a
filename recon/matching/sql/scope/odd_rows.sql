-- Which rows do the full rules need? One row a row_id, with the key that it is filed under.
INSERT INTO odd_keys SELECT odd_key FROM pair_totals WHERE odd_key IS NOT NULL;
DELETE FROM pair_totals WHERE odd_key IS NOT NULL;

CREATE TABLE odd_entries AS
SELECT unnest(range(row_id, row_id + legs)) AS row_id, key
FROM scoped_ledger SEMI JOIN odd_keys USING (key);

CREATE TABLE odd_lines AS SELECT row_id, key FROM scoped_lines SEMI JOIN odd_keys USING (key);
