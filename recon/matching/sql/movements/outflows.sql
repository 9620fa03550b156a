-- Which movements take money out with nothing to say what for? One row a movement that no line has
-- under its reference, or, where amounts pair, within a week. `is_one_legged` holds unless the
-- ledger shows its other account.
SELECT
    movement.*,
    getvariable('is_extract') AND NOT is_banked AND NOT EXISTS (
        FROM filed_legs AS leg
        WHERE leg.owner = movement.transaction_id AND leg.role <> 'clearing'
    ) AS is_one_legged,
    EXISTS (
        FROM reported_lines AS line
        WHERE line.gateway = movement.gateway AND line.ref = movement.ref
    ) AS is_named
FROM gross_movements AS movement
WHERE gross < 0
    AND NOT EXISTS (
        FROM reported_lines AS line
        WHERE line.gateway = movement.gateway AND line.ref = movement.ref
            AND movement.gross IN (
                line.gross, if(line.kind IN ('refund', 'dispute'), line.gross - line.fee, 0)
            )
    )
    AND (gateway NOT IN getvariable('amount_gateways') OR is_banked OR NOT EXISTS (
        FROM reported_lines AS line
        WHERE line.gateway = movement.gateway AND line.gross = movement.gross
            AND line.kind <> 'payout' AND abs(line.day - movement.day) <= 7
    ))
