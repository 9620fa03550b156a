-- Which patterns have a break that awaits no approval, and has it an adjustment? One row a pattern.
SELECT pattern_id, bool_or(break_id IN (SELECT break_id FROM remedies)) AS is_adjustable
FROM pattern_members
LEFT JOIN noted_cases USING (break_id)
WHERE pending IS NULL
GROUP BY pattern_id
