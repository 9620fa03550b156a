-- How far do the statements reach? One row for the whole feed, and one for each account that lags
-- behind it although payouts have gone there since the period began.
SELECT account, max(last_day) AS reach
FROM bank_reach
WHERE account IN (
    SELECT account FROM bank_lines JOIN deposits ON no = bank_no
    WHERE booked_on >= getvariable('first_day')
)
GROUP BY account
HAVING reach < (SELECT max(last_day) FROM bank_reach)
UNION ALL
SELECT NULL, greatest(max(last_day), getvariable('bank_through')::DATE) FROM bank_reach
ORDER BY account
