-- The movements under the references that go through the rules.
FROM live_movements SEMI JOIN ruled_refs USING (ref_hash)
