-- The notes on cases as they stand, copied after each decision so that no click works them out.
CREATE OR REPLACE TABLE noted_cases AS FROM case_notes;
