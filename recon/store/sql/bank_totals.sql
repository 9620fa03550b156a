-- What moved on each bank account each day? One row an account, currency and day.
SELECT
    account,
    currency,
    booked_on AS day,
    count(*) AS lines,
    sum(greatest(amount, 0))::DECIMAL(38) AS debits,
    sum(least(amount, 0))::DECIMAL(38) AS credits
FROM part_rows
WHERE epoch_us(booked_on) <= getvariable('upto_us')
GROUP BY ALL
