-- What can be said of the items that no reference ties firmly? Equal amounts in each other's window
-- are proposed, and are sure only where a coincidence is unlikely.
CREATE OR REPLACE TABLE loose AS FROM priced SEMI JOIN unclaimed USING (no);
CREATE OR REPLACE VIEW loose_by_time AS SELECT no, side, block, occurred_at AS place FROM loose;

-- For each of them: how many equal amounts face it in its window, and how many strangers at that
-- price chance alone would put there. That is the other side's open items in the window, times the
-- price's share of all lines. Days are counted, not joined, so the work is not quadratic.
CREATE OR REPLACE TABLE odds AS
WITH
days AS (
    SELECT block, lot, currency, amount, side, day, due, count(*) AS items FROM loose GROUP BY ALL
),

open_days AS (SELECT lot, currency, side, day, count(*) AS items FROM unclaimed GROUP BY ALL),

rivals AS (
    SELECT x.block, x.side, x.day, x.due, sum(y.items) AS rivals
    FROM days AS x
    JOIN days AS y ON x.block = y.block AND x.side <> y.side AND x.day <= y.due AND y.day <= x.due
    GROUP BY ALL
),

crowds AS (
    SELECT x.*, sum(y.items) AS crowd
    FROM (SELECT DISTINCT lot, currency, side, day, due FROM days) AS x
    JOIN open_days AS y ON x.lot = y.lot AND x.currency = y.currency AND x.side <> y.side
        AND y.day BETWEEN x.day - (x.due - x.day)::INT AND x.due
    GROUP BY ALL
),

prices AS (
    SELECT gateway AS lot, currency, amount, count(*) AS at_price
    FROM stored_settlements
    WHERE amount IN (SELECT amount FROM days) AND reported_at <= getvariable('as_of')
    GROUP BY ALL
),

totals AS (SELECT gateway AS lot, currency, sum(lines) AS lines FROM line_sums GROUP BY ALL)

SELECT no, rivals, crowd * (at_price - 1) / lines AS strangers, crowd, lines
FROM loose
JOIN rivals USING (block, side, day, due)
LEFT JOIN crowds USING (lot, currency, side, day, due)
LEFT JOIN prices USING (lot, currency, amount)
LEFT JOIN totals USING (lot, currency);

INSERT INTO proposals
WITH close AS (
    SELECT *, greatest(count(*) OVER (PARTITION BY a), count(*) OVER (PARTITION BY b)) - 1 AS ties
    FROM (
        FROM likenesses
        WHERE a IN (SELECT no FROM loose) AND b IN (SELECT no FROM loose)
        QUALIFY rank() OVER (PARTITION BY a ORDER BY distance) = 1
            AND rank() OVER (PARTITION BY b ORDER BY distance) = 1
    )
),

pairs AS (
    SELECT a, b, distance, reason, ties FROM close
    UNION ALL
    SELECT a, b, NULL, NULL, NULL
    FROM near_pairs(loose_by_time, 2)
    WHERE a NOT IN (SELECT a FROM close) AND b NOT IN (SELECT b FROM close)
),

judged AS (
    SELECT
        pairs.*, x.lot = '' AS is_bank, x.ref IS NULL OR y.ref IS NULL AS is_blank,
        x.is_break AND y.is_break AS is_overdue,
        greatest(p.rivals, q.rivals) - 1 AS rivals, greatest(p.strangers, q.strangers) AS strangers
    FROM pairs
    JOIN loose AS x ON x.no = a
    JOIN loose AS y ON y.no = b
    JOIN odds AS p ON p.no = a
    JOIN odds AS q ON q.no = b
    -- Two items that are both still in time, each under its own reference, are simply in transit.
    WHERE x.day <= y.due AND y.day <= x.due AND coalesce(x.ref <> y.ref, true) AND (
        x.ref IS NULL OR y.ref IS NULL OR x.lot = '' OR (x.is_break AND y.is_break)
        OR (distance IS NOT NULL AND (x.is_break OR y.is_break))
    )
)

SELECT
    [a, b], (distance IS NOT NULL)::INT,
    coalesce(
        (is_blank OR distance IS NOT NULL) AND is_overdue AND rivals = 0 AND strangers <= 0.05,
        false
    ),
    coalesce(ties, rivals),
    coalesce(
        reason,
        CASE WHEN is_blank THEN 'One has no reference.' ELSE 'Their references are unrelated.' END
    )
    || CASE
        WHEN rivals = 0 THEN ' Nothing else that is open has this amount in the window.'
        ELSE ''
    END
FROM judged
-- Among many strangers at one price, each under a reference of its own, none stands out.
WHERE is_blank OR distance IS NOT NULL OR is_bank OR rivals <= 3;
