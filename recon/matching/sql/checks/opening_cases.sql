-- Stated opening balances must be explained by the opening items. What is not, is a break.
SELECT
    name_of([gateway, 'opening', currency]) AS break_id, gateway, 'opening' AS external_ref,
    'opening_difference' AS bucket, currency, amount AS difference,
    midnight_of(getvariable('start')) AS occurred_at, amount::VARCHAR AS state,
    CASE WHEN is_derived THEN 'derived' END AS detail
FROM bridge_sums JOIN balances USING (gateway, currency)
WHERE name = 'before_start' AND has_opening AND amount <> 0
