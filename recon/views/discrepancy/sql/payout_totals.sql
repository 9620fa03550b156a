-- What has each gateway paid out? One row a gateway and currency.
SELECT
    gateway,
    currency,
    count(*) AS payouts,
    count(*) FILTER (status = 'proven') AS proven,
    count(*) FILTER (ledger_status IN ('matched', 'matched_by_hand')) AS booked,
    count(*) FILTER (bank_status = 'deposited') AS deposited,
    count(bank_status) > 0 AS has_bank,
    sum(fees) AS fees,
    sum(amount) AS amount
FROM payouts
WHERE status NOT IN ('pending', 'missing', 'before_start')
GROUP BY ALL
ORDER BY gateway, currency
