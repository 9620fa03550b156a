-- The open breaks, in words.
WITH open_breaks AS (FROM open_cases WHERE is_break)

SELECT * EXCLUDE (is_break, waits_on, detail, state) FROM worded(open_breaks)
