-- Every case that nobody has settled: breaks, items in transit and unmatched bank lines.
FROM cases ANTI JOIN decided USING (break_id)
