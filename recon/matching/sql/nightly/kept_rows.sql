-- Complete the working rows with those that the stored run kept.
INSERT INTO work_entries FROM stored_entries SEMI JOIN odd_entries USING (row_id);
INSERT INTO work_lines FROM stored_lines SEMI JOIN odd_lines USING (row_id);
