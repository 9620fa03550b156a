-- What did the gateway report each day? One row a gateway, currency, day, kind and payout.
SELECT
    gateway AS feed,
    currency,
    day_of(first_at) AS day,
    kind,
    payout_id,
    sum(lines)::BIGINT AS lines,
    sum(converted)::BIGINT AS converted,
    line_gross(kind, sum(amount))::DECIMAL(38) AS gross,
    line_fee(kind, sum(amount), sum(fee))::DECIMAL(38) AS fee,
    sum(debits)::DECIMAL(38) AS debits,
    (sum(amount) - sum(debits))::DECIMAL(38) AS credits,
    max(arrives_on) AS arrives_on
FROM (
    SELECT
        gateway,
        currency,
        kind,
        payout_id,
        min(reported_at) AS first_at,
        count(*) AS lines,
        count(CASE WHEN original_currency <> currency THEN 1 END) AS converted,
        sum(amount) AS amount,
        sum(fee) AS fee,
        sum(greatest(amount, 0)) AS debits,
        max(arrives_on) AS arrives_on
    FROM part_rows
    WHERE epoch_us(reported_at) <= getvariable('upto_us')
    GROUP BY
        gateway, currency, kind, payout_id, (epoch_us(reported_at) + 3600000000000000) // 900000000
)
GROUP BY feed, currency, day, kind, payout_id
