-- What may have changed since the stored run? The keys of rows that are new, replaced, or dated
-- after either run's as_of; and with them, as seeds, those that the stored run carried.
CREATE MACRO has_changed(row_id, last_at, new_parts, replaced) AS
    part_of(row_id) IN new_parts OR last_at > getvariable('since')
    OR row_id IN (SELECT row_id FROM query_table(replaced));

CREATE TABLE changed_keys AS
SELECT key
FROM recent_ledger
WHERE has_changed(row_id, last_at, getvariable('ledger_new'), ledger_replaced_since)
UNION
SELECT unnest([key, coalesce(original_key, key)])
FROM recent_settlements
WHERE has_changed(row_id, last_at, getvariable('settlements_new'), settlements_replaced_since);

CREATE TABLE seeds AS
FROM changed_keys
UNION
FROM forced_keys
UNION
SELECT key FROM stored_carried
UNION
-- A correction that folded once its time was up has time again if as_of, or a feed, goes back.
SELECT node
FROM edges
WHERE tie = 'corrects' AND (getvariable('as_of') < getvariable('before') OR EXISTS (
    FROM feeds JOIN stored_feeds AS stored USING (gateway)
    WHERE feeds.gateway_reach < stored.gateway_reach
));

-- Under these keys the stored run kept every index row, so the older parts need no search.
CREATE VIEW kept_keys AS SELECT key FROM stored_carried WHERE is_kept;

-- One row a key and older part that has a seed's line, or a refund of a charge that has changed.
CREATE TABLE seeded_hits AS
SELECT key, part FROM older_settlements WHERE key IN (FROM seeds EXCEPT FROM kept_keys)
UNION
SELECT key, part
FROM older_settlements
WHERE original_key IN (FROM changed_keys) AND key NOT IN (FROM kept_keys);
