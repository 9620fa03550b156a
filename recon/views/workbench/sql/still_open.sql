-- Which of the ticked cases has nothing settled or cleared? One row a case.
SELECT break_id
FROM open_cases
WHERE break_id IN (SELECT unnest(getvariable('workbench_picked')))
