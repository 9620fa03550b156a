-- Which charges have a refund under one of these references? One row a charge.
SELECT DISTINCT original_ref AS charge
FROM case_lines
WHERE original_ref IS NOT NULL AND external_ref IN (SELECT unnest(getvariable('adjusted_refs')))
