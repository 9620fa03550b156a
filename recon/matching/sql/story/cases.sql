-- The story's cases in words, with any decision that settles one.
SELECT told.* EXCLUDE (state), decision, outcome
FROM told(story_cases) AS told
LEFT JOIN decided USING (break_id)
ORDER BY is_break DESC, occurred_at, break_id
LIMIT getvariable('most')
