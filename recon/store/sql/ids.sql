-- Which ids does this part hold? One row a row, in the part's order. Equal hashes only nominate
-- rows: their text decides.
SELECT hash(COLUMNS(lambda name: name = getvariable('id_column'))) AS id_hash FROM part_rows
