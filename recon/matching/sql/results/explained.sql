-- The explained differences, in words.
SELECT * EXCLUDE (is_break, waits_on, detail, state) FROM worded(explained_cases)
