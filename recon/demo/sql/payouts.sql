-- Which payout takes a day's lines? One row a gateway, currency and day. A day that leaves nothing
-- to pay rolls into the next payout.
CREATE TABLE payout_days AS
WITH daily AS (
    SELECT gateway, currency, reported_at::DATE AS day, sum(gross - fee) AS net, sum(fee) AS fees
    FROM events
    WHERE reported_at IS NOT NULL
    GROUP BY ALL
),

running AS (
    SELECT
        daily.*,
        payout_on,
        sum(net) OVER (PARTITION BY gateway, currency ORDER BY payout_on) AS earned
    FROM daily JOIN days USING (day)
),

paying AS (
    SELECT
        *,
        payout_on <= getvariable('last_day') AND earned > greatest(0, max(earned) OVER (
            PARTITION BY gateway, currency ORDER BY payout_on
            RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW EXCLUDE GROUP
        )) AS pays
    FROM running
)

SELECT
    gateway,
    currency,
    day,
    net::BIGINT AS net,
    fees::BIGINT AS fees,
    min(payout_on) FILTER (pays) OVER (PARTITION BY gateway, currency ORDER BY payout_on DESC)
        AS paid_on,
    make_id('po', gateway::VARCHAR || currency || paid_on::VARCHAR) AS payout_id
FROM paying;

-- What was paid out? One row a payout, with the fault planted on it, if any.
CREATE TABLE payouts AS
WITH summed AS (
    SELECT gateway, currency, payout_id, paid_on, sum(net)::BIGINT AS net, sum(fees)::BIGINT AS fees
    FROM payout_days
    WHERE payout_id IS NOT NULL
    GROUP BY ALL
),

-- A fault is planted only between deposits, where the statement is sure to cover its days.
dated AS (
    SELECT
        summed.*,
        paid.next_on AS arrives_on,
        coalesce(
            arrives_on < getvariable('overdue_until') AND paid_on >= getvariable('faults_from')
            AND net > 5000
            AND paid_on > min(paid_on) OVER account
            AND arrival.due_on <= max(arrival.day) OVER account,
            false
        ) AS can_fail
    FROM summed
    JOIN days AS paid ON paid.day = paid_on
    LEFT JOIN days AS arrival ON arrival.day = paid.next_on
    WINDOW account AS (PARTITION BY gateway, currency)
),

ranked AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY can_fail ORDER BY payout_id) - 1 AS turn,
        count(*) OVER () // getvariable('fault_stride') AS share
    FROM dated
)

SELECT
    * EXCLUDE (can_fail, turn, share),
    CASE
        WHEN can_fail AND turn < greatest(share, len(getvariable('payout_faults')))
            THEN (getvariable('payout_faults')::VARCHAR[])[
                1 + turn % greatest(len(getvariable('payout_faults')), 1)
            ]
    END AS fault,
    -- A payout is short by less than any fee or line, so that no open item can explain the gap.
    CASE fault WHEN 'payout_mismatch' THEN 11 ELSE 301 END
        + draw(digest(payout_id), 0) % 40 AS error,
    net - CASE fault WHEN 'payout_mismatch' THEN error ELSE 0 END AS paid,
    CASE getvariable('fees') WHEN 'payout' THEN fees ELSE 0 END
    + CASE fault WHEN 'fee_mismatch' THEN error ELSE 0 END AS booked_fee
FROM ranked;

-- What did the gateway invoice, where fees are booked monthly? One row a finished month.
CREATE TABLE invoices AS
SELECT
    gateway,
    currency,
    last_day(day) AS month_end,
    sum(fees)::BIGINT AS fees,
    CASE
        WHEN
            getvariable('wrong_invoice') AND month_end < getvariable('overdue_until')
            AND month_end >= getvariable('faults_from')
            AND row_number() OVER (
                ORDER BY month_end < getvariable('faults_from'), month_end, gateway, currency
            ) = 1 THEN 1250
        ELSE 0
    END AS error
FROM payout_days
WHERE getvariable('fees') = 'monthly' AND last_day(day) <= getvariable('last_day')
GROUP BY gateway, currency, month_end;
