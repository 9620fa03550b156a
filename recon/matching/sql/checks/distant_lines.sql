-- Which lines might be misdated? One row a line that is far from the first entry opposite it, or
-- that is a conversion, which the rules may not have paired.
SELECT row_id
FROM outcomes
WHERE abs(day - booked_on) > getvariable('bulk_lag_days') OR kind = 'conversion'
