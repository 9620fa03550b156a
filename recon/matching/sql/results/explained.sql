-- Differences that are explained, and so are no breaks.
CREATE TABLE explained_items AS
FROM outcomes WHERE bucket IN ('fx_rounding', 'fx_rate')
UNION ALL BY NAME
FROM rounded_outcomes(unworded, worded_entries, worded_lines);

CREATE VIEW outcomes_with_rounding AS
FROM outcomes WHERE bucket NOT IN ('fx_rounding', 'fx_rate')
UNION ALL
FROM explained_items;

CREATE VIEW explained_cases AS FROM cases_of(explained_items);
CREATE VIEW explained AS
SELECT * EXCLUDE (is_break, waits_on, detail, state) FROM told(explained_cases);
