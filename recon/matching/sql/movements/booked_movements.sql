-- What did the ledger book? One row a movement. A summary journal may book a payout and the trade
-- behind it together: those are two movements.
SELECT
    row_number() OVER () AS no,
    movement.* REPLACE (
        CASE share WHEN 'payout' THEN -banked WHEN 'trade' THEN gross + banked ELSE gross END
            AS gross,
        CASE share WHEN 'payout' THEN 0 ELSE fee END AS fee
    ),
    banked IS NOT NULL AND share <> 'trade' AS is_banked,
    day_of("at") AS day
FROM (
    SELECT *, unnest(CASE
        WHEN gateway IN getvariable('summary_gateways') AND banked <> 0
            AND (gateway, currency, gross) NOT IN (
                SELECT (gateway, currency, coalesce(own_gross, fees - gross)) FROM reported_payouts
            )
            THEN ['payout', 'trade']
        ELSE ['whole']
    END) AS share
    FROM movements_of(filed_legs)
) AS movement
WHERE share <> 'trade' OR movement.gross + banked <> 0 OR movement.fee <> 0
