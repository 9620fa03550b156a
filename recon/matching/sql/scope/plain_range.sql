-- Sum the plain pairs of one range of keys. Ranges share nothing, so they could run anywhere.
CREATE OR REPLACE VIEW range_ledger AS
FROM scoped_ledger WHERE key BETWEEN getvariable('keys')[1] AND getvariable('keys')[2];
CREATE OR REPLACE VIEW range_lines AS
FROM scoped_lines WHERE key BETWEEN getvariable('keys')[1] AND getvariable('keys')[2];

-- A movement weighs 1 and a line 2^32, or double if it cannot be half of a plain pair. Posts that
-- are still in the journal (part 0) will get other row ids, so they stay out of the sums.
INSERT INTO odd_keys
SELECT key
FROM (
    SELECT key, CASE WHEN last_at <= getvariable('as_of') AND part <> 0 THEN 1 ELSE 2 END AS weight
    FROM range_ledger
    WHERE plain AND day <= getvariable('today')
    UNION ALL
    SELECT key, CASE WHEN plain THEN 4294967296 ELSE 8589934592 END
    FROM range_lines
    WHERE last_at <= getvariable('as_of')
)
GROUP BY key
HAVING sum(weight) <> 4294967297;

INSERT INTO pair_totals FROM pair_sums(range_ledger, range_lines, odd_keys, getvariable('as_of'));
