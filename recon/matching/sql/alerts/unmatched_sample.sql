-- A sample of one gateway's lines that found no movement. One row a line.
SELECT row_id
FROM open_items
WHERE gateway = getvariable('gateway') AND side = 'gateway' AND kind <> 'payout'
    AND rule IN ('one_sided', 'stale') AND row_id IS NOT NULL
ORDER BY "at" DESC, id
LIMIT 2000
