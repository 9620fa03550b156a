-- For how many sampled lines would the clearing account's references be their id? One row a column.
-- In `quoted_legs`, `quoted` is the reference that a leg would have.
SELECT name, rank, count(DISTINCT no) AS hits
FROM quoted_legs AS leg
JOIN ids ON quoted = id
WHERE is_like(leg.amount, id, amounts) AND abs(leg.day - ids.day) <= slack()
GROUP BY ALL
ORDER BY hits DESC, rank, name
