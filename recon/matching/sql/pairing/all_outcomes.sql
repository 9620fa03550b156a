-- The outcome of every item in scope that is not half of a plain pair.
CREATE VIEW new_outcomes AS
FROM judged_outcomes UNION ALL BY NAME FROM rounded_outcomes UNION ALL BY NAME FROM waiting_outcomes;
