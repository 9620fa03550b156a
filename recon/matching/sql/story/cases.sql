-- The story's cases in words, with any decision that settles one.
SELECT story_words.* EXCLUDE (state), decision, outcome
FROM story_words
LEFT JOIN decided USING (break_id)
ORDER BY is_break DESC, occurred_at, break_id
LIMIT getvariable('most')
