-- What do the queue's lists offer? One row.
SELECT
    ARRAY(SELECT DISTINCT bucket FROM cases ORDER BY bucket) AS buckets,
    ARRAY(SELECT DISTINCT gateway FROM cases ORDER BY gateway) AS gateways,
    ARRAY(SELECT DISTINCT currency FROM cases ORDER BY currency) AS currencies
