-- Nothing has been sought or found yet.
CREATE OR REPLACE TABLE sought_texts (text VARCHAR);
CREATE OR REPLACE TABLE found_entries AS SELECT * EXCLUDE (position) FROM no_entries;
CREATE OR REPLACE TABLE found_lines AS SELECT * EXCLUDE (position) FROM no_lines;
