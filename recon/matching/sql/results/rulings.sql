-- Which cases have people settled? A decision holds while every case that it names is still open and
-- as it was. One row a case; if two decisions name one, the earlier stands.
CREATE OR REPLACE TABLE decided AS
SELECT break_id, min(decision) AS decision, arg_min(outcome, decision) AS outcome
FROM rulings
WHERE decision NOT IN (SELECT decision FROM rulings ANTI JOIN cases USING (break_id, state))
GROUP BY break_id;
