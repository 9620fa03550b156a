-- What is to be found? The drawn entries, and then all that stands under their references.
CREATE OR REPLACE VIEW drawn_ids AS SELECT ledger_entry_id FROM drawn;

CREATE OR REPLACE VIEW drawn_refs AS
SELECT external_ref FROM found_entries SEMI JOIN drawn USING (ledger_entry_id)
WHERE external_ref IS NOT NULL;
