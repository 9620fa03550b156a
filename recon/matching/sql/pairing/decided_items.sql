-- Which overdue items has someone decided on their own? One row an item. Such an item is not joined
-- to a likely counterpart, since its decision would then lapse.
SELECT no
FROM listed_items AS item
SEMI JOIN rulings ON break_id = item_name(gateway, side, id, ref, item.currency, is_summary)
WHERE getvariable('today') > due
