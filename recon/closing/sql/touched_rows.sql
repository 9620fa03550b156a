-- Which rows of the parts that both snapshots hold does only one of them hide? One row a row.
CREATE TABLE old_touched AS
FROM (FROM new_replaced EXCEPT FROM old_replaced)
WHERE part_of(row_id) IN getvariable('shared_parts');

CREATE TABLE new_touched AS
FROM (FROM old_replaced EXCEPT FROM new_replaced)
WHERE part_of(row_id) IN getvariable('shared_parts');
