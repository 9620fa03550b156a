-- Which of the texts are new? One row each, and the answer counts them.
CREATE OR REPLACE TABLE unsought AS
FROM (FROM query_table(getvariable('texts')) EXCEPT FROM sought_texts) AS asked(text)
WHERE text IS NOT NULL
