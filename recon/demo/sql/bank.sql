-- What is on the bank statement? One row a bank line.
WITH lines AS (
    SELECT
        arrives_on AS booked_on,
        paid - CASE fault WHEN 'bank_mismatch' THEN error ELSE 0 END AS amount,
        currency,
        upper(gateway_name(gateway)) || ' PAYOUT ' || payout_id AS description
    FROM payouts
    WHERE fault IS DISTINCT FROM 'missing_in_bank'
    UNION ALL
    SELECT next_on, -paid, currency, 'RETURNED CREDIT ' || payout_id
    FROM payouts JOIN days ON day = arrives_on
    WHERE fault = 'returned_payout'
    UNION ALL
    SELECT day, -amount, currency, upper(account) || strftime(day, ' %Y-%m')
    FROM overheads
)

SELECT make_id('bk', description) AS bank_line_id, booked_on, amount, currency, description
FROM lines
WHERE booked_on <= getvariable('last_day')
ORDER BY booked_on, description
