-- What did customers pay? One row a payment, with its fate and the fault planted on it, if any.
CREATE VIEW payments AS
WITH rolled AS (
    SELECT
        range AS n,
        digest('payment' || range::VARCHAR) AS dice,
        range // getvariable('fault_stride') AS block,
        1 + range % len(getvariable('gateways')) AS gateway
    FROM range(getvariable('payments'))
),

placed AS (
    SELECT
        n,
        block,
        gateway::TINYINT AS gateway,
        getvariable('currencies')[gateway] AS codes,
        draw(dice, 0) AS price_draw,
        draw(dice, 1) AS time_draw,
        draw(dice, 2) AS fate_draw,
        draw(dice, 3) AS skew_draw,
        draw(dice, 4) AS detail,
        at_hour(getvariable('first_day'), 0) + to_seconds(
            (n * 86400 + time_draw * 86400 // 1000000) * len(getvariable('days'))
            // getvariable('payments')
        ) AS paid_at,
        -- Most payments are reported within hours, and a few take days.
        (skew_draw * skew_draw // 1000000 * skew_draw // 1000000) * getvariable('skew_seconds')
        // 1000000 AS skew,
        -- One payment in each block is faulty. Kinds take turns, so a small book holds them all.
        CASE
            WHEN list_contains(getvariable('struck')::BIGINT[], n)
                THEN (getvariable('struck_by')::VARCHAR[])[
                    list_position(getvariable('struck')::BIGINT[], n)
                ]
            WHEN
                n >= getvariable('shared_reference')
                AND n % getvariable('fault_stride')
                = (block * 2654435761 + abs(getvariable('seed')) % 65536 * 40503) // 128
                % getvariable('fault_stride')
                THEN (getvariable('payment_faults')::VARCHAR[])[
                    1 + block % greatest(len(getvariable('payment_faults')), 1)
                ]
        END AS turn
    FROM rolled
),

fated AS (
    SELECT
        *,
        -- A fault is planted only where it has had time to become a break.
        CASE
            WHEN paid_at + to_seconds(skew) > closing_time() THEN NULL
            WHEN paid_at < getvariable('faults_from') THEN NULL
            WHEN turn IN ('amount_mismatch', 'fee_netted', 'fx_difference') THEN turn
            WHEN (paid_at + to_seconds(skew + 7200))::DATE <= getvariable('overdue_until') THEN turn
        END AS fault,
        CASE
            WHEN fault = 'fx_difference' THEN 'converted'
            WHEN fault IS NOT NULL OR n < getvariable('shared_reference') THEN 'plain'
            WHEN fate_draw < getvariable('refund_ppm') THEN 'refunded'
            WHEN fate_draw < getvariable('refund_ppm') + getvariable('dispute_ppm') THEN 'disputed'
            WHEN 999999 - fate_draw < getvariable('converted_ppm') THEN 'converted'
            WHEN 999999 - fate_draw < getvariable('converted_ppm') + getvariable('hold_ppm')
                THEN 'held'
            ELSE 'plain'
        END AS fate,
        codes[CASE WHEN detail % 10 < 6 THEN 1 ELSE 1 + detail // 10 % len(codes) END] AS currency,
        -- Half are list prices, so many payments share an amount; the rest have a long tail.
        CASE
            WHEN price_draw % 2 = 0
                THEN [1900, 2900, 2900, 4900, 4900, 9900, 14900, 29900][1 + price_draw // 2 % 8]
            ELSE 800 + price_draw % 9000 + 40000000000 // (1020000 - price_draw) // 10
        END AS price
    FROM placed
)

SELECT
    n,
    gateway,
    currency,
    paid_at,
    skew,
    fault,
    fate,
    detail,
    time_draw % 1000 * 1000 + skew_draw % 1000 < getvariable('service_fee_ppm')
    AND n >= getvariable('shared_reference') AS has_service_fee,
    CASE WHEN fate = 'converted' THEN price END AS original_amount,
    CASE
        WHEN fate = 'converted' THEN CASE currency WHEN 'GBP' THEN 'CHF' ELSE 'GBP' END
    END AS original_currency,
    CASE
        WHEN fate = 'converted'
            THEN (price * (11800 + dayofyear(paid_at) * 37 % 300) + 5000) // 10000
        ELSE price
    END AS gross,
    (gross * 29 + 500) // 1000 + 30 AS fee
FROM fated;
