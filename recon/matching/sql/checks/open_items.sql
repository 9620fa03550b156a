-- Which items are still open? One row an item.
FROM outcomes WHERE is_open
