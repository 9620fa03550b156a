-- What moved money at a gateway? One row an event, with what the gateway reported of it and what
-- the ledger booked. A null time means that side does not have it.
CREATE TABLE events AS
WITH happened AS (
    SELECT
        *,
        unnest(
            CASE
                WHEN fault = 'over_refund' THEN ['charge', 'refund', 'refund again']
                WHEN fault LIKE 'duplicate%' THEN ['charge', 'copy']
                WHEN fate = 'refunded' THEN ['charge', 'refund']
                WHEN fate = 'disputed' THEN ['charge', 'dispute']
                WHEN fate = 'held' THEN ['charge', 'hold', 'release']
                WHEN has_service_fee THEN ['charge', 'fee']
                ELSE ['charge']
            END
        ) AS role
    FROM payments
),

priced AS (
    SELECT
        n,
        role,
        gateway,
        currency,
        skew,
        detail,
        fate,
        -- The fault sits on the one event that shows it.
        CASE
            WHEN role IN ('copy', 'refund again') THEN fault
            WHEN role = 'charge' AND fault NOT LIKE 'duplicate%' AND fault <> 'over_refund'
                THEN fault
        END AS flaw,
        CASE WHEN role = 'charge' THEN original_amount END AS original_amount,
        CASE WHEN role = 'charge' THEN original_currency END AS original_currency,
        CASE role
            WHEN 'refund'
                THEN CASE WHEN detail % 4 = 0 AND fault IS NULL THEN -gross // 2 ELSE -gross END
            WHEN 'refund again' THEN -gross // 2
            WHEN 'dispute' THEN -gross
            WHEN 'hold' THEN -gross // 4
            WHEN 'release' THEN gross // 4
            WHEN 'fee' THEN 0
            ELSE gross
        END AS line_gross,
        CASE
            WHEN role IN ('charge', 'copy') THEN fee
            WHEN role = 'dispute' THEN 1500
            WHEN role = 'fee' THEN 200 + detail % 20 * 25
            ELSE 0
        END AS line_fee,
        paid_at + to_seconds(
            CASE
                WHEN role = 'copy' THEN 5 + detail % 600
                WHEN role = 'refund again' THEN 7200
                WHEN role = 'refund' AND fault IS NOT NULL THEN 3600
                WHEN role = 'refund' THEN 3600 + detail
                WHEN role = 'dispute' THEN 432000 + detail
                WHEN role = 'release' THEN 604800
                ELSE 0
            END
        ) AS happened_at
    FROM happened
)

SELECT
    n,
    role,
    gateway,
    currency,
    flaw AS fault,
    original_amount,
    original_currency,
    line_gross AS gross,
    line_fee AS fee,
    CASE
        WHEN flaw IN ('missing_in_gateway', 'duplicate_entry') THEN NULL
        WHEN happened_at + to_seconds(skew) <= closing_time() THEN happened_at + to_seconds(skew)
        WHEN NOT getvariable('in_transit') THEN closing_time()
    END AS reported_at,
    CASE
        WHEN flaw IN ('missing_in_ledger', 'duplicate_line') OR role IN ('hold', 'release')
            THEN NULL
        WHEN role = 'fee' AND getvariable('fees') <> 'charge' THEN NULL
        ELSE happened_at
    END AS booked_at,
    line_gross + CASE
        WHEN flaw = 'amount_mismatch'
            THEN [1, 900, 9 * line_gross, -line_gross // 2][1 + detail % 4]
        WHEN flaw = 'fee_netted' THEN -line_fee
        WHEN flaw = 'fx_difference'
            THEN 2 + line_gross * (2 + getvariable('fx_tolerance_percent')) // 100
        WHEN role <> 'charge' OR fate <> 'converted' THEN 0
        WHEN getvariable('fx_tolerance_percent') > 0
            THEN line_gross * getvariable('fx_tolerance_percent') * (detail // 100 % 11 - 5) // 1000
        ELSE [-1, 0, 0, 1][1 + detail // 100 % 4]
    END AS booked_gross,
    CASE
        WHEN getvariable('fees') = 'charge' AND flaw IS DISTINCT FROM 'fee_netted' THEN line_fee
        ELSE 0
    END AS booked_fee
FROM priced
WHERE happened_at <= closing_time();
