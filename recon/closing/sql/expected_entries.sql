-- Which of the book's entries should the company's export hold? One row an entry.
CREATE VIEW old_entries AS
FROM held_entries WHERE source_file <> getvariable('excused')
UNION ALL
FROM held_entries SEMI JOIN new_entries USING (ledger_entry_id)
WHERE source_file = getvariable('excused');
