-- A part holds whole transactions, so the untouched legs of a touched one move with it.
INSERT INTO outgoing BY NAME FROM siblings SEMI JOIN touched USING (transaction_id);
INSERT INTO retired SELECT row_id FROM siblings SEMI JOIN touched USING (transaction_id);
