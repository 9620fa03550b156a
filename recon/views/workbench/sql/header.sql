-- The counts beside the tabs, and who owns a case. One row.
WITH statuses AS (
    SELECT
        count(*) FILTER (status = 'pending') AS pending,
        count(*) FILTER (status = 'lapsed') AS lapsed
    FROM noted_decisions
)

SELECT
    (SELECT count(*) FROM known_breaks) AS breaks, pending, lapsed,
    ARRAY(SELECT DISTINCT owner FROM noted_cases WHERE owner IS NOT NULL ORDER BY owner) AS owners
FROM statuses
