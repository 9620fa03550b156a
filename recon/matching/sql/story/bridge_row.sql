-- Which items make up the row that was asked for, in any bridge? One row an item, the oldest first,
-- with the count and the sum of all in its bridge.
SELECT *, count(*) OVER whole AS items, sum(amount) OVER whole AS total
FROM (
    SELECT false AS at_bank, * FROM bridge_items
    UNION ALL BY NAME
    SELECT true AS at_bank, * EXCLUDE (paid_out, received) FROM bank_bridge_items
)
WHERE row = getvariable('asked')
WINDOW whole AS (PARTITION BY gateway, currency, at_bank)
QUALIFY row_number() OVER (whole ORDER BY day, external_ref, id, break_id) <= getvariable('most')
ORDER BY gateway, currency, at_bank, day, external_ref, id, break_id
