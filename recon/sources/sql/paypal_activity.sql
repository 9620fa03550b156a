-- What does each row of a PayPal activity download mean? One row a row.
-- Types are translated words, and a fee paid is negative. A hold and its release can share an id.
WITH worded AS (
    SELECT *, strip_accents(lower(source_kind)) AS word FROM cells
),

classified AS (
    SELECT
        *,
        CASE
            WHEN regexp_matches(word, 'conversion|umrechnung|omrekening') THEN 'conversion'
            WHEN regexp_matches(word, '\bhold\b|release|reserv|retenci|liberaci|einbehalt'
                || '|freigabe|suspen|blocc|vastgehouden')
                THEN 'hold'
            WHEN regexp_matches(word, '\bfee\b|comision|tarifa|gebuhr|entgelt|frais|tariffa')
                THEN 'fee'
            WHEN regexp_matches(word, 'chargeback|dispute|payment reversal|contracargo'
                || '|ruckbuchung|retrofacturation')
                THEN 'dispute'
            WHEN regexp_matches(word, 'withdraw|auto-sweep|retirada|retiro|abbuchung'
                || '|virement|retrait|prelievo|opname')
                THEN CASE WHEN amount < 0 THEN 'payout' ELSE 'adjustment' END
            WHEN regexp_matches(word, 'refund|reembolso|ruckzahlung'
                || '|rembours|rimborso|terugbetaling')
                THEN CASE WHEN amount < 0 THEN 'refund' ELSE 'adjustment' END
            WHEN amount > 0 AND regexp_matches(word, 'payment|donation|pago|zahlung'
                || '|spende|paiement|pagamento|betaling')
                THEN 'charge'
            ELSE 'adjustment'
        END AS meaning
    FROM worded
)

SELECT * REPLACE (
    concat(paypal_id, '/', currency, CASE WHEN amount < 0 THEN '/DR' ELSE '/CR' END)
        AS settlement_line_id,
    meaning AS kind,
    -fee AS fee,
    CASE WHEN meaning = 'payout' THEN paypal_id END AS payout_id,
    CASE WHEN meaning = 'payout' THEN bank_ref END AS bank_ref,
    CASE
        WHEN meaning = 'charge' THEN paypal_id
        WHEN meaning IN ('refund', 'dispute', 'adjustment') THEN parent_id
    END AS original_ref
)
FROM classified
