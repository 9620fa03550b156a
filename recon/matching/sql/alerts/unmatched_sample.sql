-- A sample of one gateway's lines that found no movement. One row a line.
CREATE OR REPLACE TABLE sampled_rows AS
SELECT row_id
FROM open_items
WHERE gateway = getvariable('gateway') AND side = 'gateway' AND kind <> 'payout'
    AND rule IN ('alone', 'stale') AND row_id IS NOT NULL
ORDER BY "at" DESC, id
LIMIT 2000;
