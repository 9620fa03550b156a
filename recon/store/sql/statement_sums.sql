-- Which statement is the first whose days, in the book, do not move by what it says? At most one
-- row.
SELECT statement.*, coalesce(sum(sums.debits + sums.credits), 0)::HUGEINT AS moved
FROM stated AS statement
LEFT JOIN sums
    ON sums.account IS NOT DISTINCT FROM statement.account AND sums.currency = statement.currency
    AND sums.day BETWEEN statement.first_day AND statement.last_day
GROUP BY ALL
HAVING moved <> statement.closing - statement.opening
ORDER BY statement.first_day
LIMIT 1
