-- One case in words, with what people have made of it.
SELECT worded_cases.*, owner, pending, lapsed, outcome
FROM worded_cases
LEFT JOIN noted_cases USING (break_id)
LEFT JOIN decided USING (break_id)
WHERE break_id = $break_id
