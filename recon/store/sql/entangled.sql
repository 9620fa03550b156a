-- Must the new file be written again although no id repeats? Yes, if it adds legs to a transaction
-- already held, or if legs that lie apart cannot be told by their node, because another
-- transaction's id has the same hash.
CREATE OR REPLACE VIEW namesakes AS
FROM new_index WHERE node IN (SELECT node FROM new_index WHERE scattered);

SELECT EXISTS (FROM repeated_hashes('namesakes', node))
    OR EXISTS (FROM held_index SEMI JOIN new_index USING (node));
