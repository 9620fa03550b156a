-- What are the id and the fee of each row of a PayPal activity download? One row a row.
-- A fee paid is negative. A hold and its release can share an id.
SELECT * REPLACE (
    concat(paypal_id, '/', currency, CASE WHEN amount < 0 THEN '/DR' ELSE '/CR' END)
        AS settlement_line_id,
    -fee AS fee
)
FROM cells
