-- From scratch, this run's outcomes are all there are.
CREATE VIEW ruled_outcomes AS FROM judged_outcomes;
CREATE VIEW all_odd_keys AS SELECT DISTINCT key FROM odd_keys;
