-- Everything that is to be paired, with what keeps an item from pairing. One row an item.
SELECT item.* REPLACE (
    coalesce(journal_ref, ref) AS ref,
    is_summary OR journal_ref IS NOT NULL AS is_summary,
    if(set_aside.no IS NULL, is_unpairable, journal_ref IS NULL) AS is_unpairable
)
FROM listed_items AS item LEFT JOIN set_aside USING (no)
