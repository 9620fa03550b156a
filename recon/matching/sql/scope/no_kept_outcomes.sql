-- From scratch, this run's outcomes are all there are.
CREATE VIEW outcomes AS FROM new_outcomes;
CREATE VIEW all_odd_keys AS SELECT DISTINCT key FROM odd_keys;
