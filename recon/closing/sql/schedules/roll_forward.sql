-- How did each balance get from the period's start to its end? One row a gateway, currency and
-- side. An entry is of its line's kind; with no line, money in is a sale and money out a refund.
-- `other` is every other movement: holds, conversions, adjustments, corrections of earlier periods.
WITH lines_of AS (
    SELECT ledger_row AS row_id, min(kind) AS line_kind, min(kind) <> max(kind) AS is_mixed
    FROM outcomes
    WHERE ledger_row IS NOT NULL
    GROUP BY ALL
),

no_charges AS (
    FROM line_index
    WHERE kind <> 'charge' AND day >= getvariable('first_day') - getvariable('bulk_lag_days')::INT
),

-- Bulk pairs and journals of several kinds count as sales first. These are their other lines.
no_sales AS (
    SELECT gateway, currency, booked_on AS day, kind, gross
    FROM outcomes JOIN lines_of ON lines_of.row_id = ledger_row
    WHERE is_summary OR is_mixed
    UNION ALL
    SELECT line.gateway, line.currency, movement.day, line.kind::VARCHAR, line.amount + residue
    FROM bulk_pairs_of(no_charges) AS pair
    JOIN no_charges AS line USING (row_id)
    JOIN movement_index AS movement ON movement.row_id = ledger_row
),

booked AS (
    SELECT gateway, currency, day, gross, fee, CASE
        WHEN is_summary OR is_mixed THEN 'charge'
        WHEN coalesce(line_kind, kind) IS NOT NULL THEN coalesce(line_kind, kind)
        WHEN NOT (known.is_open OR agrees) THEN 'other'
        ELSE if(gross > 0, 'charge', 'refund')
    END AS kind
    FROM outcomes JOIN known_buckets AS known USING (bucket) LEFT JOIN lines_of USING (row_id)
    WHERE side = 'ledger' AND NOT is_opening
    UNION ALL
    SELECT gateway, currency, booked_on, line_gross + residue * pairs, fee, 'charge'
    FROM bulk_totals
    UNION ALL
    SELECT gateway, currency, day, unnest([gross, -gross]), 0, unnest([kind, 'charge'])
    FROM no_sales
),

moved AS (
    SELECT *, 'ledger' AS side, 0 AS net FROM booked
    UNION ALL BY NAME
    SELECT feed AS gateway, currency, day, kind, gross, fee, 'gateway' AS side FROM line_totals
    UNION ALL BY NAME
    SELECT gateway, currency, day, 'payout' AS kind, own_gross AS gross, 'gateway' AS side
    FROM payout_sums
    WHERE implied
    UNION ALL BY NAME
    SELECT
        gateway, currency, day, unnest(['ledger', 'gateway']) AS side, unnest([ledger, net]) AS net
    FROM daily_nets
),

sums AS (
    SELECT
        gateway, currency, side,
        coalesce(sum(gross) FILTER (kind = 'charge'), 0)::BIGINT AS sales,
        coalesce(sum(gross) FILTER (kind = 'refund'), 0)::BIGINT AS refunds,
        coalesce(sum(gross) FILTER (kind = 'dispute'), 0)::BIGINT AS disputes,
        coalesce(-sum(fee), 0)::BIGINT AS fees,
        coalesce(sum(gross) FILTER (kind = 'payout'), 0)::BIGINT AS payouts,
        coalesce(sum(net), 0)::BIGINT AS net
    FROM (
        FROM moved WHERE day >= greatest(getvariable('first_day'), getvariable('start'))
        UNION ALL BY NAME
        SELECT gateway, currency, unnest(['ledger', 'gateway']) AS side FROM closing_balances
    )
    GROUP BY ALL
)

SELECT
    gateway, currency, side, if(side = 'ledger', ledger_balance, gateway_balance) - net AS opening,
    sales, refunds, disputes, fees, payouts,
    net - sales - refunds - disputes - fees - payouts AS other, opening + net AS closing
FROM sums JOIN closing_balances USING (gateway, currency)
ORDER BY gateway, currency, side DESC
