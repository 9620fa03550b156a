-- Which adjustments have these ids, of their own or of their cases? With no ids, all. One row a leg.
SELECT * EXCLUDE (leg)
FROM adjustments
WHERE getvariable('every_adjustment')
    OR break_id IN (SELECT id FROM asked_adjustments) OR adjustment_id IN (SELECT id FROM asked_adjustments)
ORDER BY occurred_at, adjustment_id, leg
