-- Which lines might be misdated? One row a line that is far from the first entry opposite it.
SELECT row_id FROM outcomes WHERE abs(day - booked_on) > getvariable('bulk_lag_days')
