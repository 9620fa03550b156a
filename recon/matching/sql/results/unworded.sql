-- Which rows stand behind explained differences that have no text yet?
CREATE OR REPLACE VIEW unworded_entries AS
SELECT row_id FROM outcomes WHERE bucket = 'fx_rounding' AND side = 'ledger' AND ref IS NULL;

CREATE OR REPLACE VIEW unworded_lines AS
SELECT row_id FROM outcomes WHERE bucket = 'fx_rounding' AND side = 'gateway' AND ref IS NULL;
