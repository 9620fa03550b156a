-- Outside the scope nothing has changed, and nothing is open: the stored outcomes stand.
CREATE VIEW ruled_outcomes AS
FROM judged_outcomes UNION ALL FROM stored_outcomes ANTI JOIN scope USING (key);

CREATE VIEW all_odd_keys AS
SELECT DISTINCT key FROM odd_keys UNION ALL FROM stored_odd_keys ANTI JOIN scope USING (key);
