-- One row an item in scope that is neither half of a plain pair nor a single.
CREATE VIEW judged_outcomes AS FROM item_outcomes UNION ALL BY NAME FROM couple_outcomes;
