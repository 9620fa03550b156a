-- Which movements share one fee leg? One row a movement. A journal may book several payments net,
-- with one leg for all their fees. If that is the sum of their lines' fees, each gets its own.
WITH lumps AS (
    SELECT owner AS transaction_id, gateway, currency, sum(amount) AS lump
    FROM filed_legs AS leg
    WHERE role = 'fee' AND NOT EXISTS (
        FROM booked_movements
        WHERE transaction_id = leg.owner AND gateway = leg.gateway AND currency = leg.currency
            AND ref IS NOT DISTINCT FROM leg.ref
    )
    GROUP BY ALL
    HAVING lump <> 0
),

shares AS (
    SELECT no, transaction_id, movement.gateway, movement.currency, lump,
        coalesce(min(line.fee), 0) AS fee
    FROM (FROM booked_movements JOIN lumps USING (transaction_id, gateway, currency)) AS movement
    LEFT JOIN reported_lines AS line
        ON line.gateway = movement.gateway AND line.ref = movement.ref
        AND line.currency = movement.currency AND line.gross - line.fee = movement.gross
    GROUP BY ALL
)

SELECT
    no, if(sum(fee) OVER (PARTITION BY transaction_id, gateway, currency) = lump, fee, 0) AS own_fee
FROM shares
