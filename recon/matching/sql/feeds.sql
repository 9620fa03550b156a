-- To which day do a feed's rows reach? `days` has feed, day and rows. A row that is alone on its day
-- and far past the one before, by the feed's own rhythm, may be misdated, so it does not count.
CREATE MACRO reach_of(days) AS TABLE
WITH spaced AS (
    SELECT *, day - lag(day) OVER (PARTITION BY feed ORDER BY day) AS gap FROM query_table(days)
),

judged AS (
    SELECT *, quantile_disc(gap, 0.5) OVER (
        PARTITION BY feed ORDER BY day ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
    ) AS usual_gap
    FROM spaced
)

SELECT feed, max(day) AS reach
FROM judged
WHERE rows > 1 OR coalesce(gap, 0) <= greatest(14, coalesce(3 * usual_gap, 31))
GROUP BY feed;

-- How far does each side's feed reach? One row a gateway.
CREATE TABLE feeds AS
WITH ledger_days AS (
    -- The legs of one transaction count as one row.
    SELECT 'ledger' AS feed, day, max(entries) AS rows FROM ledger_totals GROUP BY day
),

line_days AS (SELECT feed, day, sum(lines) AS rows FROM line_totals GROUP BY feed, day)

SELECT
    name AS gateway,
    greatest(getvariable('ledger_through')::DATE, (SELECT reach FROM reach_of(ledger_days)))
        AS ledger_reach,
    greatest(through, lines.reach) AS gateway_reach
FROM gateways
LEFT JOIN reach_of(line_days) AS lines ON lines.feed = name;

-- What each gateway said that it held. A figure typed in outranks one from an export. An export
-- may end in the middle of its last day, so its closing balance counts only if no other covers that
-- day.
CREATE TABLE reported AS
FROM typed_balances
UNION ALL
SELECT gateway, currency, last_day, max(closing)
FROM (
    FROM statements AS statement
    WHERE gateway IS NOT NULL AND closing IS NOT NULL AND NOT EXISTS (
        FROM statements AS other
        WHERE other.gateway = statement.gateway AND other.currency = statement.currency
            AND statement.last_day BETWEEN other.first_day AND other.last_day
            AND (other.last_day, other.closing)
                IS DISTINCT FROM (statement.last_day, statement.closing)
    )
)
WHERE (gateway, currency, last_day) NOT IN (SELECT (gateway, currency, day) FROM typed_balances)
GROUP BY ALL;

-- Where the opening states its unbooked fees, that figure stands in for all fees before the start.
SET VARIABLE fees_stated = (
    SELECT list(currency || gateway) FROM openings WHERE unbooked_fees <> 0
);
CREATE MACRO is_brought(feed, code, day) AS (
    day < getvariable('start') AND list_contains(getvariable('fees_stated'), code || feed)
) IS TRUE;

-- Candidates that have each other alone: an equal amount, on a day inside the other's stretch.
-- `wants` has no, lot, currency, amount, first_day and last_day; a null lot takes any. `offers` has
-- no, lot, currency, amount and day. Equal rows are counted, not joined, so the work is never
-- quadratic in them.
CREATE MACRO unique_pairs(wants, offers) AS TABLE
SELECT want.no AS want_no, offer.no AS offer_no
FROM (
    SELECT lot, currency, amount, first_day, last_day, min(no) AS no, count(*) AS copies
    FROM query_table(wants)
    GROUP BY ALL
) AS want
JOIN (
    SELECT lot, currency, amount, day, min(no) AS no, count(*) AS copies
    FROM query_table(offers)
    GROUP BY ALL
) AS offer
    ON want.currency = offer.currency AND want.amount = offer.amount
    AND offer.day BETWEEN want.first_day AND want.last_day
    AND coalesce(want.lot = offer.lot, want.lot IS NULL)
QUALIFY sum(offer.copies) OVER (PARTITION BY want.no) = 1
    AND sum(want.copies) OVER (PARTITION BY offer.no) = 1;
