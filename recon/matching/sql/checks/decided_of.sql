-- Which of these cases have people settled? A part of a decision holds while every case that it
-- names is still open and as it was. One row a case; if two decisions name one, the earlier stands.
CREATE MACRO decided_of(source) AS TABLE
SELECT
    break_id, min(decision) AS decision, arg_min(part, decision) AS part,
    arg_min(outcome, decision) AS outcome
FROM rulings
ANTI JOIN (
    FROM rulings
    ANTI JOIN query_table(source) AS present
        ON rulings.break_id = present.break_id AND is_unchanged(rulings, present)
) USING (decision, part)
GROUP BY break_id
