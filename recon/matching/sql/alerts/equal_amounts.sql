-- Would amounts match most of the sampled lines, in a ledger that quotes none of their ids? At most
-- one row. A handful of equal amounts shows nothing.
SELECT count(*) AS hits, (SELECT count(*) FROM sampled_lines) AS sampled
FROM sampled_lines AS line
SEMI JOIN (
    SELECT DISTINCT currency, amount, day_of(occurred_at) AS day FROM sampled_entries
) AS entry
    ON entry.currency = line.currency AND entry.amount = line.amount
    AND abs(entry.day - day_of(reported_at)) <= 3
HAVING 2 * hits > sampled AND hits >= 10
