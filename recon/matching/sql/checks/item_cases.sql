-- Which items need a person's eye, or soon may? One row a break, or an item in transit.
FROM cases_of(open_items)
