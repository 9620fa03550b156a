-- Which rows lie under the open items that only one side has? Their text may name a counterpart.
CREATE OR REPLACE TABLE lone_items AS
SELECT break_id, side, row_id
FROM outcomes
SEMI JOIN open_cases USING (break_id)
WHERE bucket IN ('missing_in_gateway', 'missing_in_ledger', 'in_transit') AND row_id IS NOT NULL;

CREATE OR REPLACE VIEW lone_entry_rows AS SELECT row_id FROM lone_items WHERE side = 'ledger';
CREATE OR REPLACE VIEW lone_line_rows AS SELECT row_id FROM lone_items WHERE side = 'gateway';
