-- Candidates that have only each other: an equal amount, on a day inside the other's stretch.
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
    AND sum(want.copies) OVER (PARTITION BY offer.no) = 1
