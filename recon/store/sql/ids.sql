-- Which ids does this part hold? One row a row. Equal hashes only nominate rows: their text decides.
SELECT hash(COLUMNS(lambda name: name = getvariable('id_column'))) AS id_hash, position::UINTEGER AS position
FROM part_rows
