-- Sum the plain pairs of one range of keys. Ranges share nothing, so they could run anywhere.
CREATE OR REPLACE VIEW range_ledger AS
FROM scoped_ledger WHERE key BETWEEN getvariable('keys')[1] AND getvariable('keys')[2];
CREATE OR REPLACE VIEW range_lines AS
FROM scoped_lines WHERE key BETWEEN getvariable('keys')[1] AND getvariable('keys')[2];

INSERT INTO odd_keys
FROM crowded_keys(range_ledger, gross, getvariable('is_sorted').ledger)
UNION
FROM crowded_keys(range_lines, amount, getvariable('is_sorted').settlements);

INSERT INTO pair_totals FROM pair_sums(range_ledger, range_lines, odd_keys, getvariable('cut'));
