-- Under which references and ids may a later row have cleared an item? One row each.
CREATE OR REPLACE VIEW end_texts AS
FROM (
    SELECT external_ref AS text FROM end_items WHERE was_open AND place = 'clearing'
    UNION
    SELECT id FROM end_rows WHERE side = 'ledger'
)
WHERE text IS NOT NULL
