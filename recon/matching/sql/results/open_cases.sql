-- Every case that nobody has settled: breaks, items in transit and unmatched bank lines.
-- What follows from a break is one itself once that is settled, since its own difference is not.
SELECT * REPLACE (is_break OR (follows IN (SELECT break_id FROM decided)) IS TRUE AS is_break)
FROM cases ANTI JOIN decided USING (break_id)
