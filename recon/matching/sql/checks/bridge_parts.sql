-- All the parts of the bridge. Each open item is apart, so that a decision can move it.
FROM bridge_sums
UNION ALL
SELECT gateway, currency, bucket, break_id, if(side = 'ledger', gross, -gross), lines, NULL
FROM open_items
UNION ALL
SELECT gateway, currency, unnest(['before_start', bucket]), unnest([NULL, break_id]),
    unnest([-difference, difference])::BIGINT, 0, NULL
FROM opening_cases
UNION ALL
SELECT gateway, currency, unnest([taken_from, bucket]), unnest([NULL, break_id]),
    unnest([-gross, gross]) * if(side = 'ledger', 1, -1), 0, NULL
FROM unexplained
