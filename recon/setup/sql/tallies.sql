-- How many items of each kind does each account show? One row a kind and account.
--
-- `same` counts those that it has with the gateway's sign, and `opposite` those that it has with
-- the other. The kind `quoted` is a charge under one of its ids.
WITH booked AS (
    SELECT DISTINCT account, currency, amount, rough_day(occurred_at) AS day
    FROM legs
    WHERE abs(amount) IN (SELECT abs(amount) FROM traces)
),

-- Items of one amount and date are looked for once.
found AS (
    SELECT DISTINCT account, trace.*, booked.amount = trace.amount AS is_same
    FROM (SELECT DISTINCT currency, amount, first_day, last_day FROM traces) AS trace
    JOIN booked
        ON booked.currency = trace.currency AND abs(booked.amount) = abs(trace.amount)
        AND day BETWEEN first_day AND last_day
),

shown AS (
    SELECT kind, item, currency, account, is_same
    FROM traces JOIN found USING (currency, amount, first_day, last_day)
    UNION ALL
    SELECT 'quoted', no::VARCHAR, currency, account, leg.amount > 0
    FROM near_legs AS leg
    JOIN (FROM ids WHERE kind = 'charge' AND rank < 4) AS line ON external_ref = id
    WHERE is_like(abs(leg.amount), id, amounts)
),

totals AS (SELECT kind, count(DISTINCT item) AS items FROM traces GROUP BY kind)

SELECT
    kind, account, coalesce(items, 0) AS items,
    count(DISTINCT item) FILTER (is_same) AS same,
    count(DISTINCT item) FILTER (NOT is_same) AS opposite,
    list(DISTINCT currency ORDER BY currency) FILTER (NOT is_same) AS currencies
FROM totals FULL JOIN shown USING (kind)
GROUP BY kind, account, items
ORDER BY kind, account
