-- Which over-refunded charges have a refund under one of these references? One row a tie.
SELECT external_ref AS charge
FROM cases JOIN edges ON node = key_of(external_ref)
WHERE bucket = 'over_refund' AND tie = 'family'
    AND other IN (SELECT key_of(unnest(getvariable('adjusted_refs'))))
