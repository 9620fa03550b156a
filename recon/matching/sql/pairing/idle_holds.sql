-- A hold may share a payment's reference and amount. It must not take a movement that a real line
-- needs, and a release must not take a duplicate, so it pairs only if the hold was booked too.
UPDATE items
SET is_alone = true
FROM (
    WITH shared AS (
        FROM items
        WHERE ref IN (SELECT ref FROM items WHERE kind = 'hold')
        QUALIFY bool_or(side = 'gateway' AND kind <> 'hold') OVER (
            PARTITION BY gateway, ref, currency
        )
    ),

    amounts AS (
        SELECT
            gateway, ref, currency, gross, bool_or(kind = 'hold') AS has_hold,
            count(*) FILTER (side = 'ledger')
                > count(*) FILTER (side = 'gateway' AND kind <> 'hold') AS has_spare
        FROM shared
        GROUP BY ALL
    )

    SELECT no
    FROM shared
    JOIN amounts AS own USING (gateway, ref, currency, gross)
    LEFT JOIN (SELECT * REPLACE (-gross AS gross) FROM amounts) AS opposite
        USING (gateway, ref, currency, gross)
    WHERE kind = 'hold'
        AND (NOT own.has_spare OR (gross > 0 AND opposite.has_hold AND NOT opposite.has_spare))
) AS idle
WHERE items.no = idle.no;

-- A summary journal may book the reserves of its day or payout, or of the day's payouts. They count
-- among its lines if an account took exactly their sum. An extract has only its total to go by.
UPDATE items
SET is_summary = true, is_alone = false, ref = booked.ref
FROM (
    WITH holds AS MATERIALIZED (
        SELECT
            no, gateway, currency, hold.gross, unnest([1, 2]) AS way,
            unnest(if(match_by = 'day', [hold.day, payout.day]::VARCHAR[], [payout_id])) AS ref
        FROM items AS hold
        JOIN gateways ON gateway = name
        LEFT JOIN payout_sums AS payout USING (gateway, currency, payout_id)
        WHERE kind = 'hold' AND match_by <> 'reference' AND NOT EXISTS (
            FROM items AS own
            WHERE own.side = 'ledger' AND own.gateway = hold.gateway AND own.ref = hold.ref
        )
    ),

    summed AS (FROM items SEMI JOIN holds USING (gateway, currency, ref) WHERE is_summary),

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

    SELECT no, arg_min(ref, way) AS ref
    FROM (SELECT *, sum(gross) OVER (PARTITION BY gateway, currency, ref, way) AS held FROM holds)
    SEMI JOIN shown USING (gateway, currency, ref, held)
    GROUP BY no
) AS booked
WHERE items.no = booked.no;
