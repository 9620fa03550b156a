-- The decisions and the notes on cases, copied after each decision so that no click works them out.
CREATE OR REPLACE TABLE noted_cases AS FROM case_notes;
CREATE OR REPLACE TABLE noted_decisions AS
FROM decisions
LEFT JOIN (SELECT decision AS target, summary AS target_summary FROM logged) USING (target);
