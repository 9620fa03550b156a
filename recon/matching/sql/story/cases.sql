-- The story's cases in words, with any decision that settles one.
SELECT worded.* EXCLUDE (state), decision, outcome
FROM worded(story_cases) AS worded
LEFT JOIN decided USING (break_id)
ORDER BY is_break DESC, occurred_at, break_id
LIMIT getvariable('most')
