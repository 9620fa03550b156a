-- Which of the report's accounts does each split name? One row a split that names one. A
-- sub-account is headed by its own name, and named in a split as Parent:Child.
CREATE OR REPLACE TEMP MACRO read_other_account(split) AS
    CASE WHEN read_letters(split) NOT IN ('split', 'multiple', '') THEN split END;

CREATE OR REPLACE TEMP TABLE read_splits AS
SELECT split, arg_max(account, strlen(account)) AS name
FROM (SELECT DISTINCT split FROM read_rows)
JOIN (SELECT DISTINCT account FROM read_rows) ON account IN (
    split, split_part(split, ':', -1),
    regexp_replace(split, '^(\d[\d.-]* (?:[·-] )?).*:', '\1')
)
GROUP BY split;
