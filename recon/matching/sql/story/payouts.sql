-- The payouts that the story's lines are in, or that it is about.
SELECT *
FROM payouts
WHERE payout_id IN (FROM asked_refs) OR (gateway, payout_id, currency) IN (
    SELECT (gateway, payout_id, currency) FROM story_lines
)
ORDER BY paid_at, payout_id, currency, gateway
LIMIT getvariable('most')
