-- What do these few legs, posted or about to be, claim? One row a transaction, charge and currency.
WITH given_legs AS (SELECT unnest(getvariable('given_legs'), recursive := true))

SELECT transaction_id, ref, currency, amount::HUGEINT, is_exempt
FROM claims_of(given_legs)
WHERE ref IS NOT NULL
ORDER BY row_id
