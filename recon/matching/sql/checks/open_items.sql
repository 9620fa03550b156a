-- What did this run judge, and what of that is open? One row an item.
CREATE VIEW new_outcomes AS FROM judged_outcomes UNION ALL BY NAME FROM single_outcomes;
CREATE VIEW open_items AS FROM new_outcomes WHERE is_open;
