-- Which rows stand behind the rounded pairs? The run has not read their text.
CREATE OR REPLACE TABLE unworded AS FROM rounded_pairs;
CREATE OR REPLACE VIEW unworded_entries AS SELECT ledger_row AS row_id FROM unworded;
