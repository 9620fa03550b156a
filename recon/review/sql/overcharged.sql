-- Which lines were charged more than the schedule allows? One row a line.
--
-- A rate for the line's currency outranks a general one, and then the one that began last applies.
-- The percentage is rounded half up to the minor unit. A fee on a line of its own counts toward
-- the line whose reference it has, if there is just one.
CREATE OR REPLACE TABLE overcharged AS
WITH audited AS NOT MATERIALIZED (
    SELECT
        row_id, gateway AS feed, external_ref, kind, currency, amount, coalesce(fee, 0) AS fee,
        day_of(reported_at) AS day
    FROM stored_settlements
    WHERE feed IN (SELECT gateway FROM fee_rates) AND reported_at <= getvariable('as_of')
        AND day >= getvariable('start')
),

rates AS (
    SELECT feed, days.kind, days.currency, day, millionths, fixed
    FROM (SELECT DISTINCT feed, kind, currency, day FROM audited) AS days
    JOIN fee_rates AS rate
        ON gateway = feed AND rate.kind = days.kind
        AND coalesce(rate.currency = days.currency, true)
        AND day BETWEEN effective_from AND effective_to
    QUALIFY row_number() OVER (
        PARTITION BY feed, days.kind, days.currency, day
        ORDER BY rate.currency IS NULL, effective_from DESC
    ) = 1
),

fee_lines AS (
    SELECT
        min(row_id) FILTER (kind <> 'fee') AS row_id,
        sum(fee - amount::HUGEINT) FILTER (kind = 'fee') AS apart
    FROM audited
    WHERE external_ref IN (SELECT external_ref FROM audited WHERE kind = 'fee')
    GROUP BY feed, external_ref, currency
    HAVING count(*) FILTER (kind <> 'fee') = 1
)

SELECT
    row_id, strftime(day, '%Y-%m') AS month,
    (fee + coalesce(apart, 0))::BIGINT AS charged,
    ((abs(amount)::HUGEINT * millionths + 50000000) // 100000000 + fixed) AS agreed
FROM audited
JOIN rates USING (feed, kind, currency, day)
LEFT JOIN fee_lines USING (row_id)
WHERE charged > agreed;
