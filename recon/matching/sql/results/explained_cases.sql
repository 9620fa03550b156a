-- The explained differences. One row a case.
SELECT *, false AS is_break FROM cases_of(explained_items)
