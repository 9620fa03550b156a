-- Which cases have people settled? A part of a decision holds while every case that it names is
-- still open and as it was. One row a case; if two decisions name one, the earlier stands.
CREATE OR REPLACE TABLE decided AS
SELECT
    break_id, min(decision) AS decision, arg_min(part, decision) AS part,
    arg_min(outcome, decision) AS outcome
FROM rulings
ANTI JOIN (
    FROM rulings
    ANTI JOIN cases ON rulings.break_id = cases.break_id AND is_unchanged(rulings, cases)
) USING (decision, part)
GROUP BY break_id;
