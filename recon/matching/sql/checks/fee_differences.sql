-- Which fee groups can be judged yet, and what is the verdict? One row a group whose fees differ.
--
-- Money that is a fee on one side only throws an item and its fees off by the same amount. That is
-- reported on the items only, which `reported_on` lists.
WITH differing AS MATERIALIZED (FROM fee_groups WHERE difference <> 0),

unsettled AS NOT MATERIALIZED (
    FROM item_cases
    SEMI JOIN differing USING (gateway, currency)
    ANTI JOIN by_hand USING (break_id)
    WHERE bucket IN ('in_transit', 'missing_in_gateway', 'missing_in_ledger', 'amount_mismatch')
),

-- Each case that may be such money, with the names of the groups that its fee may be in.
suspects AS (
    -- A line's fee, booked under the line's reference to an account that is no fee account.
    SELECT break_id, item.gateway, item.currency, difference AS amount, line.payout_id, line.day
    FROM unsettled AS item
    JOIN (
        SELECT gateway, ref, payout_id, day, sum(fee) AS fee
        FROM reported_lines WHERE ref IN (SELECT external_ref FROM unsettled)
        GROUP BY gateway, ref, payout_id, day, ROLLUP (row_id)
    ) AS line
        ON line.gateway = item.gateway AND line.ref = item.external_ref AND line.fee = -difference
    WHERE ledger_amount IS NOT NULL
    UNION ALL
    -- A payout's or month's fees, booked so under its name; or an adjustment booked as a fee.
    SELECT
        break_id, gateway, currency, difference, coalesce(payout_id, external_ref),
        if(kind = 'adjustment', day_of(occurred_at), NULL)
    FROM unsettled
    WHERE if(
        gateway_amount IS NULL, external_ref IN (SELECT name FROM differing), kind = 'adjustment'
    )
    UNION ALL
    -- A line that lacks its payout id: its fee is booked with the payout, and charged to its month.
    SELECT break_id, gateway, currency, -difference, NULL, unnest([first_day, last_day, day])
    FROM gateway_payouts
    JOIN (SELECT *, name AS payout_id FROM differing) USING (gateway, currency, payout_id)
    WHERE status = 'mismatch' AND abs(difference) <= abs(gap)
    UNION ALL
    -- A fee that is wrong in the export, or missing from it, is all of its payout's gap.
    SELECT break_id, gateway, currency, gap, payout_id, unnest([first_day, last_day, day])
    FROM gateway_payouts
    WHERE status = 'mismatch' AND gap IN (SELECT difference FROM differing)
),

reported_elsewhere AS (
    SELECT gateway, currency, basis, name, list(break_id) AS reported_on
    FROM (
        FROM (
            SELECT *, unnest([payout_id, day::VARCHAR, strftime(day, '%Y-%m')]) AS name
            FROM suspects
        )
        JOIN differing USING (gateway, currency, name)
        QUALIFY row_number() OVER (
            PARTITION BY break_id ORDER BY amount <> difference, basis DESC, name
        ) = 1
    )
    GROUP BY gateway, currency, basis, name, difference, readings
    HAVING sum(amount) = difference OR sum(amount) IN readings
),

dated AS (
    SELECT
        fees.*, payout.ledger_status, payout.paid_at,
        if(payout.status = 'mismatch', payout.gap, 0) AS gap,
        CASE basis
            WHEN 'payout' THEN payout.day
            WHEN 'month' THEN last_day(try_cast(name || '-01' AS DATE))
            WHEN 'day' THEN try_cast(name AS DATE)
            WHEN 'opening' THEN getvariable('opening_until')
        END AS ends_on
    FROM (
        FROM differing LEFT JOIN reported_elsewhere USING (gateway, currency, basis, name)
    ) AS fees
    LEFT JOIN gateway_payouts AS payout
        ON basis = 'payout' AND payout.gateway = fees.gateway AND payout.currency = fees.currency
        AND payout.payout_id = name
    WHERE NOT EXISTS (
        FROM explained_gaps
        WHERE gateway = fees.gateway AND currency = fees.currency AND fee_group = name
    )
)

SELECT
    dated.*,
    ends_on < getvariable('start') AND NOT has_opening AS is_before_start,
    CASE basis
        -- A line that is missing from the payout, or wrong in it, takes its fee with it.
        WHEN 'payout' THEN abs(difference) > abs(gap) AND (
            ledger_status IN ('matched', 'matched_by_hand')
            -- A payout of nothing has no movement to wait for.
            OR (ledger_status = 'fee' AND getvariable('today') > due AND ledger_reach >= due)
        )
        WHEN 'day' THEN ends_on <= least(getvariable('complete_day'), gateway_reach)
        WHEN 'opening'
            THEN ends_on < getvariable('today') AND ends_on <= least(ledger_reach, gateway_reach)
        WHEN 'month' THEN
            getvariable('today') > due AND ledger_reach >= due AND gateway_reach >= ends_on
            -- Before the first payout, fees that are booked with payouts are not due.
            AND (booked <> 0 OR fees_booked = 'monthly' OR EXISTS (
                FROM payout_sums WHERE gateway = dated.gateway AND currency = dated.currency
            ))
    END IS TRUE AND NOT is_before_start AND reported_on IS NULL AS is_break,
    name_of([dated.gateway, 'fees', basis, dated.name, currency]) AS break_id
FROM dated
JOIN gateways ON gateway = gateways.name
JOIN feeds USING (gateway)
LEFT JOIN calendar ON calendar.gateway = dated.gateway AND calendar.day = ends_on
