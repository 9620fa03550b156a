-- Which transaction does each leg belong to? One row a leg, in the part's order.
SELECT hash(transaction_id) AS node FROM part_rows
