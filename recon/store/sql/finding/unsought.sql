-- Which of the texts are new? One row each, and the answer counts them.
CREATE OR REPLACE TABLE unsought AS
WITH asked(text) AS (SELECT DISTINCT * FROM query_table(getvariable('texts')))
FROM asked ANTI JOIN (FROM sought_texts SEMI JOIN asked USING (text)) USING (text)
WHERE text IS NOT NULL
