-- What would a ledger show of these lines, if it booked them in this style or that?

-- A file's first lines of each kind are as telling as all, and cost the same at any size.
CREATE OR REPLACE TABLE sample AS
WITH dated AS NOT MATERIALIZED (
    FROM lines
    WHERE reported_at >= getvariable('ledger_from') AND reported_at < getvariable('ledger_until')
)

SELECT row_number() OVER () AS no, *, day_of(reported_at) AS day
FROM (
    (FROM dated WHERE kind = 'charge' LIMIT getvariable('sample_size'))
    UNION ALL
    (FROM dated WHERE kind IN ('refund', 'dispute', 'fee') LIMIT getvariable('sample_size') // 4)
);

-- By the quarter hour first, since time zones are slow.
CREATE OR REPLACE TABLE line_sums AS
SELECT * EXCLUDE (quarter), day_of(make_timestamptz(quarter * 900000000)) AS day
FROM (
    SELECT
        currency, kind, payout_id, arrives_on, epoch_us(reported_at) // 900000000 AS quarter,
        sum(line_gross(kind, amount)) AS gross, sum(line_fee(kind, amount, fee)) AS fees,
        count(*) AS lines
    FROM lines
    GROUP BY ALL
);

-- A payout with no row of its own is what its lines add up to.
CREATE OR REPLACE TABLE payouts AS
SELECT
    payout_id, currency,
    coalesce(-sum(gross) FILTER (kind = 'payout'), sum(gross - fees)) AS amount,
    sum(gross) FILTER (kind <> 'payout') AS gross,
    sum(gross) FILTER (kind = 'charge') AS sales,
    sum(fees) AS fees,
    sum(fees) FILTER (kind <> 'fee') AS own_fees,
    coalesce(max(arrives_on), max(day)) AS day,
    min(day) AS first_day
FROM (
    SELECT * REPLACE (coalesce(payout_id, day::VARCHAR) AS payout_id)
    FROM line_sums
    WHERE payout_id IS NOT NULL OR kind = 'payout'
)
GROUP BY payout_id, currency;

CREATE OR REPLACE TABLE days AS
SELECT
    day, currency, sum(gross) AS gross, sum(gross) FILTER (kind = 'charge') AS sales,
    sum(fees) AS fees, sum(fees) FILTER (kind <> 'fee') AS own_fees
FROM line_sums
WHERE kind <> 'payout'
GROUP BY ALL;

-- One row an amount that an item may have been booked with, from `first_day` to `last_day`.
CREATE OR REPLACE TABLE traces AS
WITH items(kind, item, currency, amounts, day, first_day, last_day) AS (
    SELECT kind, no::VARCHAR, currency, [amount, amount - fee], day, day - slack(), day + slack()
    FROM sample WHERE kind <> 'fee'
    UNION ALL
    SELECT kind, no::VARCHAR, original_currency, [original_amount], day, day - slack(),
        day + slack()
    FROM sample WHERE original_amount IS NOT NULL
    UNION ALL
    SELECT if(kind = 'fee', 'fee_line', kind || '_fee'), no::VARCHAR, currency,
        [line_fee(kind, amount, fee)], day, day - slack(), day + slack()
    FROM sample
    UNION ALL
    SELECT
        unnest(['payout', 'payout_total', 'payout_fees']), payout_id, currency,
        unnest([
            [-amount, -amount - fees, -amount - own_fees],
            [gross, sales, gross - fees],
            [fees, own_fees]
        ]),
        day, least(first_day, day - slack()), day + slack()
    FROM payouts
    UNION ALL
    SELECT
        unnest(['day_total', 'day_fees']), day::VARCHAR, currency,
        unnest([[gross, sales, gross - fees, sales - own_fees], [fees, own_fees]]),
        day, day - 1, day + 1
    FROM days
    UNION ALL
    SELECT 'month_fees', last_day(day)::VARCHAR, currency, [sum(fees), sum(own_fees)],
        last_day(day), last_day(day) - slack(), last_day(day) + 31
    FROM days
    GROUP BY last_day(day), currency
)

SELECT DISTINCT kind, item, currency, amount::BIGINT AS amount, first_day, last_day
FROM (SELECT *, unnest(amounts) AS amount FROM items)
WHERE amount <> 0
    AND day BETWEEN day_of(getvariable('ledger_from')) AND day_of(getvariable('ledger_until')) - 1;

-- The legs that could be the sample's.
CREATE OR REPLACE VIEW near_legs AS
SELECT account, amount, currency, external_ref, memo, rough_day(occurred_at) AS day
FROM legs
WHERE occurred_at >= (SELECT min(reported_at) FROM sample) - to_days(slack())
    AND occurred_at <= (SELECT max(reported_at) FROM sample) + to_days(slack());

-- One row an id that a ledger could quote for a sampled line.
CREATE OR REPLACE TABLE ids AS
WITH listed AS (
    SELECT no, split_part(entry, '=', 1) AS name, entry[strpos(entry, '=') + 1:] AS id, 1 AS rank
    FROM (SELECT no, unnest(string_split(other_refs, '; ')) AS entry FROM sample)
    WHERE contains(entry, '=')
    UNION ALL
    SELECT
        no, unnest(['', 'original_ref', 'settlement_line_id', 'description']),
        unnest([external_ref, original_ref, settlement_line_id, description]), unnest([0, 2, 3, 4])
    FROM sample
)

SELECT
    no, name, id, rank, kind, day, amount,
    [amount, amount - coalesce(fee, 0), original_amount] AS amounts
FROM listed JOIN sample USING (no)
WHERE id <> '' AND kind <> 'fee'
-- A text that most payments share tells none from another.
QUALIFY 2 * count(DISTINCT id) OVER (PARTITION BY name) >= count(*) OVER (PARTITION BY name);

-- Short numbers may coincide, so there the money must fit too, give or take a ledger's own rate.
CREATE OR REPLACE MACRO is_like(booked, id, amounts) AS
    (sign(booked) = sign(amounts[1]) AND (length(id) >= 16 OR regexp_matches(id, '^[a-z]+_')))
    OR len(list_filter(amounts, lambda own: abs(booked::HUGEINT - own) <= abs(own) // 5)) > 0
