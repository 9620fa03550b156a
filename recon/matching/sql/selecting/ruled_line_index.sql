-- The lines under the references that go through the rules.
FROM live_lines SEMI JOIN ruled_refs USING (ref_hash)
