-- Where can the part be cut without splitting a transaction? One row a slice, or none if some
-- transaction's legs lie apart.
CREATE OR REPLACE TABLE first_legs AS
SELECT node, file_row_number AS position FROM part_ids QUALIFY node IS DISTINCT FROM lag(node) OVER ();

SELECT min(position)
FROM first_legs
WHERE NOT EXISTS (FROM repeated_hashes('first_legs', node))
GROUP BY position // getvariable('legs_a_slice')
ORDER BY ALL;
