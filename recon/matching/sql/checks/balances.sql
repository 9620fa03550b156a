-- What are both balances? One row a gateway and currency. An opening balance stands in for whatever
-- lies before the start date.
--
-- Where the settings leave them out, the ledger's is its report's, and the gateway's is its own
-- statement's or else what its first payouts paid beyond their lines. What the ledger had more is
-- taken for fees not yet booked, if it could be: the fee check then holds it to those booked later.
WITH sums AS (
    SELECT
        gateway, currency, sum(ledger) AS ledger, sum(net) AS net,
        sum(ledger) FILTER (day < getvariable('start')) AS ledger_before,
        sum(net) FILTER (day < getvariable('start')) AS net_before
    FROM daily_nets
    GROUP BY ALL
),

-- An export with a running balance says what the gateway held before its first line.
stated AS (
    SELECT gateway, currency, opening - (
        SELECT coalesce(sum(net), 0) FROM daily_nets AS daily
        WHERE daily.gateway = earliest.gateway AND daily.currency = earliest.currency
            AND daily.day < earliest.first_day
    ) AS before_lines
    FROM (
        SELECT
            gateway, currency, min(first_day) AS first_day,
            arg_min(opening, (first_day, last_day)) AS opening
        FROM statements
        WHERE gateway IS NOT NULL AND opening IS NOT NULL
        GROUP BY ALL
    ) AS earliest
),

drawn AS (
    SELECT gateway, currency, sum(excess) AS paid_beyond
    FROM (
        SELECT gateway, currency, fees - gross - own_gross + own_fee AS excess
        FROM payout_sums
        WINDOW feed AS (PARTITION BY gateway, currency)
        QUALIFY bool_or(lines > 0) OVER feed AND day <= getvariable('opening_until')
            AND bool_and(excess > 0) OVER (feed ORDER BY paid_at, payout_id)
    )
    GROUP BY ALL
),

open_then AS (
    SELECT gateway, currency, sum(if(side = 'ledger', amount, -amount)) AS open_amount
    FROM opening_items
    GROUP BY ALL
),

first_fees AS (
    SELECT feed AS gateway, currency, sum(fee) AS month_fees
    FROM line_totals
    WHERE day BETWEEN getvariable('start') AND getvariable('opening_until')
    GROUP BY ALL
),

brought AS (
    SELECT
        *,
        openings.gateway IS NOT NULL AS has_opening,
        coalesce(ledger_balance - coalesce(ledger_before, 0), reported, 0) AS ledger_brought,
        if(
            has_opening,
            coalesce(gateway_balance - coalesce(net_before, 0), before_lines, paid_beyond, 0),
            0
        ) AS gateway_brought,
        gateway_brought + coalesce(net_before, 0) AS gateway_opening,
        ledger_brought + coalesce(ledger_before, 0) - gateway_opening - coalesce(open_amount, 0)
            AS gap
    FROM sums
    FULL JOIN openings USING (gateway, currency)
    LEFT JOIN stated USING (gateway, currency)
    LEFT JOIN drawn USING (gateway, currency)
    LEFT JOIN open_then USING (gateway, currency)
    LEFT JOIN first_fees USING (gateway, currency)
)

SELECT
    gateway,
    currency,
    has_opening,
    CASE
        WHEN brought.unbooked_fees <> 0 THEN brought.unbooked_fees
        WHEN has_opening AND brought.gateway_balance IS NULL AND gateway_opening > 0
            AND gap BETWEEN 0 AND greatest(gateway_opening // 10, 2 * month_fees) THEN gap
        ELSE 0
    END AS unbooked_fees,
    ledger_brought,
    gateway_brought,
    if(has_opening, gateway_brought, coalesce(before_lines, 0)) AS running_from,
    coalesce(ledger, 0) + ledger_brought AS ledger_balance,
    coalesce(net, 0) + gateway_brought AS gateway_balance,
    has_opening AND brought.gateway_balance IS NULL AS is_derived
FROM brought
