-- Last resort: which lines carry this id among the source's other ids? It reads their text.
INSERT INTO asked_ids
SELECT settlement_line_id
FROM stored_settlements
WHERE contains(other_refs, getvariable('asked')) AND list_contains(
    list_concat(
        regexp_split_to_array(other_refs, '[\s,;|=]+'),
        regexp_extract_all(other_refs, '=([^;]*)', 1)
    ),
    getvariable('asked')
)
LIMIT 1000;
