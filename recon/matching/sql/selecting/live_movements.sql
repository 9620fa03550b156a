-- Which movements stand, and are not past the run's day? One row a transaction.
FROM indexed_movements ANTI JOIN replaced_legs USING (row_id) WHERE day <= getvariable('today')
