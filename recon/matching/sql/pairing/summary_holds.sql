-- Which holds does a summary journal book? One row a hold, with its journal's group. A journal may
-- book the reserves of its day or payout, or of the day's payouts. They count among its lines if an
-- account took exactly their sum. An extract has only its total to go by.
WITH holds AS MATERIALIZED (
    SELECT
        no, gateway, currency, hold.gross, unnest([1, 2]) AS way,
        unnest(if(match_by = 'day', [hold.day, payout.day]::VARCHAR[], [payout_id])) AS ref
    FROM listed_items AS hold
    JOIN gateways ON gateway = name
    LEFT JOIN payout_sums AS payout USING (gateway, currency, payout_id)
    WHERE kind = 'hold' AND match_by IN ('day', 'payout') AND NOT EXISTS (
        FROM listed_items AS own
        WHERE own.side = 'ledger' AND own.gateway = hold.gateway AND own.ref = hold.ref
    )
),

summed AS (FROM listed_items SEMI JOIN holds USING (gateway, currency, ref) WHERE is_summary),

shown AS (
    SELECT item.gateway, item.currency, item.ref, -sum(leg.amount) AS held
    FROM summed AS item
    JOIN filed_legs AS leg
        ON leg.owner = item.id AND leg.gateway = item.gateway AND leg.currency = item.currency
        AND leg.ref IS NOT DISTINCT FROM item.filed_ref
    WHERE side = 'ledger' AND role = 'other'
    GROUP BY item.gateway, item.currency, item.ref, account
    UNION ALL
    SELECT
        gateway, currency, ref,
        sum(if(side = 'ledger', gross, -gross))
            + unnest([0, sum(if(side = 'ledger', -fee, fee))])
    FROM summed
    WHERE getvariable('is_extract')
    GROUP BY gateway, currency, ref
)

SELECT no, arg_min(ref, way) AS journal_ref
FROM (SELECT *, sum(gross) OVER (PARTITION BY gateway, currency, ref, way) AS held FROM holds)
SEMI JOIN shown USING (gateway, currency, ref, held)
GROUP BY no
