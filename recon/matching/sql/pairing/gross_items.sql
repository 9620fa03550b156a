-- The items, with the fees that an extract cannot show. Where the ledger is nearer to the lines' net
-- than to their gross, the fee is taken to have been booked with its charge.
WITH netted AS (
    SELECT
        arg_max(no, (abs(gross), id)) FILTER (side = 'ledger') AS movement_no,
        sum(CASE WHEN side = 'ledger' THEN gross ELSE -gross END) AS difference,
        sum(fee) FILTER (side = 'gateway' AND currency = own_currency)::BIGINT AS line_fee
    FROM items
    WHERE NOT is_unpairable AND (is_summary OR no NOT IN (SELECT no FROM paired_verdicts))
        AND (side = 'gateway' OR gross <> 0)
    GROUP BY gateway, ref, currency, CASE WHEN is_summary THEN 0 ELSE way END
    HAVING abs(difference + line_fee) < abs(difference)
)

SELECT items.* REPLACE (
    gross + coalesce(line_fee, 0) AS gross,
    own_gross + coalesce(line_fee, 0) AS own_gross,
    fee + coalesce(line_fee, 0) AS fee,
    has_fee_leg OR line_fee IS NOT NULL AS has_fee_leg
)
FROM items LEFT JOIN netted ON no = movement_no
