-- An extract cannot show a fee that was booked with its charge. Where the ledger is nearer to the
-- lines' net than to their gross, the fee is taken to have been booked.
UPDATE items
SET gross = gross + line_fee, own_gross = own_gross + line_fee, fee = fee + line_fee,
    has_fee_leg = true
FROM (
    SELECT
        arg_max(no, (abs(gross), id)) FILTER (side = 'ledger') AS movement_no,
        sum(CASE WHEN side = 'ledger' THEN gross ELSE -gross END) AS difference,
        sum(fee) FILTER (side = 'gateway' AND currency = own_currency) AS line_fee
    FROM items
    WHERE NOT is_alone AND (is_summary OR no NOT IN (SELECT no FROM verdicts))
        AND (side = 'gateway' OR gross <> 0)
    GROUP BY gateway, ref, currency, CASE WHEN is_summary THEN 0 ELSE sign(gross) END
    HAVING abs(difference + line_fee) < abs(difference)
)
WHERE no = movement_no;
