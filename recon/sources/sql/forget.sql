-- Nothing of a file stays on the connection once it is read.
DROP TABLE IF EXISTS temp.read_raw;
DROP TABLE IF EXISTS temp.read_text;
DROP TABLE IF EXISTS temp.read_times;
DROP TABLE IF EXISTS temp.read_iso;
DROP TABLE IF EXISTS temp.read_rows;
DROP TABLE IF EXISTS temp.read_objects;
DROP TABLE IF EXISTS temp.read_balances;
DROP VIEW IF EXISTS temp.read_moves;
