-- Does the money in, or the money out, of any account or gateway pass 64 bits? At most one row.
SELECT COLUMNS('^(account|currency)$'), greatest(sum(debits), -sum(credits))::HUGEINT AS total
FROM sums
GROUP BY ALL
HAVING total > 9223372036854775807
LIMIT 1
