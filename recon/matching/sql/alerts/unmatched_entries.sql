-- The latest of one gateway's movements that found no line. One row a movement.
SELECT row_id
FROM open_items
WHERE gateway = getvariable('gateway') AND side = 'ledger' AND kind IS NULL
    AND rule IN ('one_sided', 'stale') AND row_id IS NOT NULL
ORDER BY "at" DESC, id, ref
LIMIT 20000
