-- In a book matched by amount, a movement whose reference no line has takes that of a line with its
-- amount within the window, oldest first. One row a movement that does.
WITH offers AS (
    SELECT no, gateway, currency, gross, transaction_id AS id, "at", day, NULL AS ref
    FROM movements AS movement
    WHERE NOT is_banked AND NOT EXISTS (
        FROM gateway_lines AS line
        WHERE line.gateway = movement.gateway AND coalesce(line.ref, line.id) = movement.ref
    )
),

wants AS (
    SELECT row_id AS no, gateway, currency, gross, id, "at", day, coalesce(ref, id) AS ref
    FROM gateway_lines AS line
    WHERE kind <> 'payout' AND NOT EXISTS (
        FROM movements AS movement
        WHERE movement.gateway = line.gateway AND movement.ref = coalesce(line.ref, line.id)
            AND sign(movement.gross) = sign(line.gross)
    )
),

amount_queues AS MATERIALIZED (
    SELECT
        no, side, day, earliest, due,
        dense_rank() OVER (ORDER BY gateway, currency, gross) AS queue,
        row_number() OVER (PARTITION BY gateway, currency, gross, side ORDER BY "at", id) AS place
    FROM (SELECT *, 'ledger' AS side FROM offers UNION ALL SELECT *, 'gateway' FROM wants)
    JOIN calendar USING (gateway, day)
    WHERE gateway IN getvariable('amount_gateways') AND gross <> 0
)

SELECT ledger_no AS no, ref FROM near_pairs(amount_queues) JOIN wants ON wants.no = line_no
