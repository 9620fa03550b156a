-- Rule 3. Money in and money out are judged apart, so that two errors cannot cancel. A summary
-- journal stands for both, so it is judged on the net, once its day or payout is complete. One row
-- an item that has something opposite it.
WITH directed AS NOT MATERIALIZED (FROM comparable ANTI JOIN netted_verdicts USING (no)),

sums AS (
    SELECT
        gateway, ref, currency, direction, min(no) AS together,
        count(*) FILTER (side = 'ledger') > 0
            AND count(*) FILTER (side = 'gateway') > 0 AS has_both,
        sum(CASE WHEN side = 'ledger' THEN gross ELSE -gross END) AS difference,
        sum(gross) FILTER (side = 'gateway') AS line_gross,
        sum(fee) FILTER (side = 'gateway' AND currency = own_currency) AS line_fee,
        bool_or(has_fee_leg) AS has_fee_leg,
        sum(converted) AS converted,
        sum(converted) = sum(lines) AND sum(lines) > 0 AS all_converted,
        bool_or(counts_from IS NULL) OR max(counts_from) FILTER (side = 'gateway') > CASE
            WHEN any_value(match_by) = 'day' THEN getvariable('complete_day')
            ELSE getvariable('today')
        END AS is_growing,
        any_value(fx_tolerance) AS fx_tolerance
    FROM directed
    JOIN gateways ON gateway = name
    GROUP BY gateway, ref, currency, direction
),

-- The tolerance is in millionths of a percent.
judged AS (
    SELECT *, CASE
        WHEN difference = 0 THEN 'matched'
        WHEN NOT has_both OR (direction = 0 AND is_growing) THEN NULL
        WHEN (all_converted OR direction = 0) AND is_rounding(difference, converted)
            THEN 'fx_rounding'
        WHEN difference = -line_fee AND has_fee_leg IS NOT TRUE THEN 'fee_netted'
        WHEN (all_converted OR (direction = 0 AND converted > 0))
            AND abs(difference) * 100000000 <= fx_tolerance * abs(line_gross) THEN 'fx_rate'
        WHEN all_converted THEN 'fx_difference'
        ELSE 'amount_mismatch'
    END AS bucket
    FROM sums
)

SELECT no, together, bucket, CASE WHEN direction = 0 THEN 'summary' ELSE 'sums' END AS rule
FROM directed JOIN judged USING (gateway, ref, currency, direction)
WHERE bucket IS NOT NULL
