-- How many of a reading's first amounts does another table have too, at about that time? One row.
SELECT count(*)
FROM (
    SELECT DISTINCT currency, abs(amount) AS amount, rough_day(t) AS day
    FROM (FROM own LIMIT 50000)
) AS own
SEMI JOIN other_amounts AS other
    ON other.currency = own.currency AND other.amount = own.amount
    AND abs(other.day - own.day) <= slack()
