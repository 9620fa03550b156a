-- What moved on each account each day? One row an account, currency and day.
-- Rows are first summed by quarter hour, which no time zone splits, so few times are converted.
SELECT
    account,
    currency,
    day_of(first_at) AS day,
    sum(entries)::BIGINT AS entries,
    coalesce(sum(debits), 0)::DECIMAL(38) AS debits,
    coalesce(sum(amount) - coalesce(sum(debits), 0), 0)::DECIMAL(38) AS credits
FROM (
    SELECT
        account,
        currency,
        min(occurred_at) AS first_at,
        count(*) AS entries,
        sum(amount) AS amount,
        sum(greatest(amount, 0)) AS debits
    FROM part_rows
    WHERE epoch_us(occurred_at) <= getvariable('upto_us')
    GROUP BY account, currency, (epoch_us(occurred_at) + 3600000000000000) // 900000000
)
GROUP BY ALL
