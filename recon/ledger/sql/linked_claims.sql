-- Which stored transactions take from a charge without naming it? Those that correct its
-- transaction, and those whose line the gateway ties to it. One row a transaction and charge.
WITH by_correction AS (
    SELECT undo.transaction_key, charge.key, undo.currency, undo.amount
    FROM claims AS charge
    JOIN claims AS undo
        ON undo.target_key = charge.transaction_key AND undo.currency = charge.currency
    WHERE undo.target_key IS NOT NULL AND undo.clears AND charge.clears AND charge.amount > 0
    -- Of a journal that books many charges, nothing says which one is corrected.
    QUALIFY count(*) OVER (PARTITION BY undo.transaction_key) = 1
),

by_gateway AS (
    SELECT transaction_key, key_of(line.original_ref) AS key, claims.currency, claims.amount
    FROM claims
    JOIN settled_lines AS line ON claims.key = key_of(line.external_ref)
    WHERE line.kind IN ('refund', 'dispute') AND line.original_ref IS NOT NULL AND clears
),

linked AS (FROM by_correction UNION FROM by_gateway)

SELECT key, currency, amount
FROM linked ANTI JOIN (FROM claims SEMI JOIN linked USING (transaction_key))
    USING (transaction_key, key)
ORDER BY key
