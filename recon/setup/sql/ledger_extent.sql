-- Which accounts does the ledger have, and from when to when? One row an account.
SELECT account, day_of(min(occurred_at)) AS first_day, day_of(max(occurred_at)) AS last_day
FROM legs
GROUP BY account
ORDER BY account
