-- Which days will need a due date? One row a day.
SELECT DISTINCT unnest([day, last_day(day)]) AS day
FROM (
    SELECT day FROM ledger_totals
    UNION
    SELECT day FROM line_totals
    UNION
    SELECT arrives_on FROM line_totals WHERE arrives_on IS NOT NULL
    UNION
    SELECT max(day) + getvariable('payout_days') FROM line_totals GROUP BY feed, currency, payout_id
    UNION
    SELECT booked_on FROM bank_rows
    UNION
    SELECT getvariable('today')
    UNION
    SELECT day FROM opening_items
    UNION
    SELECT getvariable('start') - 1
)
