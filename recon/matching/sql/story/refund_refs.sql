-- An over-refund is about the charge's refunds too, whatever references they have.
INSERT INTO asked_refs
SELECT DISTINCT external_ref
FROM found_lines
WHERE external_ref IS NOT NULL AND original_ref IN (
    SELECT external_ref FROM cases
    WHERE bucket = 'over_refund' AND external_ref IN (FROM asked_refs)
)
