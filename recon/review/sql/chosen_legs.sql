-- What would the chosen cases' adjustments post? One row a leg.
SELECT break_id, ledger_entry_id, account, amount, currency, external_ref, corrects
FROM named_adjustments
SEMI JOIN chosen USING (break_id)
