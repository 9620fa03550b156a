-- Must the new file be written again although no id repeats? Yes, if a transaction's legs lie
-- apart in it, within a slice or across two, or if it adds legs to a transaction already held.
SELECT EXISTS (FROM new_index WHERE scattered)
    OR EXISTS (FROM repeated_hashes('new_index', node))
    OR EXISTS (FROM held_index SEMI JOIN new_index USING (node))
