-- The open items, as cases.
CREATE VIEW open_items AS FROM new_outcomes WHERE is_open;
INSERT INTO cases BY NAME FROM cases_of(open_items);
