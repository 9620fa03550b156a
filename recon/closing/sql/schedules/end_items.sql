-- What are the bridges' rows made of at the period's last instant? One row an item.
WITH items AS (
    SELECT 'clearing' AS place, * FROM bridge_items WHERE row NOT IN ('fx_rounding', 'fx_rate')
    UNION ALL BY NAME
    -- Of a pair that differs by its rate, only the difference is in the bridge.
    SELECT
        'clearing' AS place, gateway, currency, row, external_ref, min(day) AS day,
        sum(amount)::BIGINT AS amount
    FROM bridge_items
    WHERE row IN ('fx_rounding', 'fx_rate')
    GROUP BY ALL
    UNION ALL BY NAME
    SELECT 'bank' AS place, * EXCLUDE (paid_out, received) REPLACE (-amount AS amount)
    FROM bank_bridge_items
    WHERE row <> 'deposited'
)

SELECT
    items.* REPLACE (coalesce(id, transaction_id, line_id) AS id), decision,
    coalesce(known.is_open, false) AS was_open
FROM items
LEFT JOIN known_buckets AS known ON known.bucket = row
LEFT JOIN cases USING (break_id)
LEFT JOIN decided USING (break_id)
