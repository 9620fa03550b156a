-- Which transactions and lines make up one case? One row each.
SELECT id FROM outcomes WHERE break_id = $break_id AND id IS NOT NULL
UNION
SELECT id FROM unexplained WHERE break_id = $break_id
