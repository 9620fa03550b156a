-- Which reported balances are not the sum of the lines? One row a balance whose gap is new.
--
-- A gap that merely persists is one break. One that grows by exactly what another break says the
-- lines are off by is reported on that break only. Past the feed's reach, a balance waits with the
-- ledger's items for the lines that are still to come.
WITH compared AS (
    SELECT
        report.*,
        coalesce(balance, balances.running_from, 0) AS summed,
        summed - amount AS difference
    FROM stated_balances AS report
    ASOF LEFT JOIN running_balances AS running
        ON running.gateway = report.gateway AND running.currency = report.currency
        AND running.day <= report.day
    LEFT JOIN balances ON balances.gateway = report.gateway AND balances.currency = report.currency
    WHERE report.day BETWEEN getvariable('start') AND getvariable('complete_day')
),

gaps AS MATERIALIZED (
    SELECT
        *,
        difference - lag(difference, 1, 0) OVER feed AS growth,
        lag(day, 1, getvariable('start') - 1) OVER feed AS day_before
    FROM compared
    WINDOW feed AS (PARTITION BY gateway, currency ORDER BY day)
    QUALIFY difference <> 0 AND growth <> 0
),

-- What each break says the lines are off by, and the days on which that may have begun.
faults AS (
    SELECT
        break_id, gateway, own_currency AS currency, min(day) AS first_day, max(due) AS last_day,
        sum(if(side = 'gateway', own_gross, -own_gross))
            - unnest([0, sum(if(side = 'gateway', fee, -fee))]) AS growth
    FROM open_items
    SEMI JOIN gaps USING (gateway)
    WHERE bucket IN ('missing_in_gateway', 'duplicate_line', 'amount_mismatch')
    GROUP BY break_id, gateway, own_currency
    UNION ALL
    SELECT break_id, gateway, currency, coalesce(first_day, day), day, gap
    FROM gateway_payouts
    WHERE status = 'mismatch' OR break_id IN (
        SELECT break_id FROM open_items JOIN known_buckets USING (bucket) WHERE is_break
    )
),

reported_elsewhere AS (
    SELECT gateway, currency, min(day) AS day
    FROM gaps JOIN faults USING (gateway, currency, growth)
    WHERE first_day <= day AND last_day > day_before
    GROUP BY gateway, currency, break_id
),

awaited AS (
    SELECT gateway, greatest(min(day), any_value(gateway_reach) + 1) AS first_day
    FROM open_items SEMI JOIN gaps USING (gateway) JOIN feeds USING (gateway)
    WHERE side = 'ledger' AND bucket = 'in_transit' AND coalesce(due > gateway_reach, true)
    GROUP BY ALL
)

SELECT
    name_of([gateway, 'balance', day::VARCHAR, currency]) AS break_id, gateway,
    day::VARCHAR AS external_ref, 'balance_mismatch' AS bucket, currency, difference,
    summed AS ledger_amount, amount AS gateway_amount, midnight_of(day) AS occurred_at,
    if(day >= awaited.first_day, 'gateway', NULL) AS waits_on,
    if(waits_on IS NULL, NULL, day) AS due, difference::VARCHAR AS state
FROM gaps
ANTI JOIN reported_elsewhere USING (gateway, currency, day)
LEFT JOIN awaited USING (gateway)
