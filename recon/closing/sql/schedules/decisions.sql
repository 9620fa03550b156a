-- Which decisions bear on the period, or are sealed with it? One row a decision and item. One bears
-- on the period of its items, whenever it was taken, and on the next to close if theirs is closed.
WITH placed AS (
    SELECT
        taken.*, taken.decision > getvariable('since_seq') AS is_sealed_here,
        taken.action NOT IN ('comment', 'assign')
            AND (subject.first_item_at > getvariable('ends_at')) IS NOT TRUE
            AND (is_sealed_here OR subject.last_item_at >= getvariable('starts_at')) IS TRUE
                AS bears_on_period
    FROM decisions AS taken
    JOIN decisions AS subject ON subject.decision = coalesce(taken.target, taken.decision)
)

SELECT
    decision, "at" AS decided_at, who, approved_by, action, status, summary, why, external_ref,
    break_id, bucket, day_of(occurred_at) AS day, difference, currency, bears_on_period,
    is_sealed_here
FROM placed LEFT JOIN decision_cases USING (decision)
WHERE bears_on_period OR is_sealed_here
ORDER BY decision, part, occurred_at, break_id
