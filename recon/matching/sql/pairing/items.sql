-- Everything that is to be paired, with what keeps an item from pairing. One row an item.
SELECT item.* REPLACE (
    coalesce(journal_ref, amended_ref, counterpart_ref, ref) AS ref,
    is_summary OR journal_ref IS NOT NULL AS is_summary,
    if(is_set_aside, journal_ref IS NULL, is_unpairable AND counterpart_ref IS NULL)
        AS is_unpairable,
    coalesce(amended_id, event_id) AS event_id,
    if(amended_id IS NULL AND is_opposite IS NULL, way, -way) AS way
)
FROM listed_items AS item LEFT JOIN set_aside USING (no)
