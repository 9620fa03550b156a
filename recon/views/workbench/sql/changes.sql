-- How many breaks are new since the last run, and how many have cleared? One row.
SELECT
    (SELECT count(*) FROM known_breaks ANTI JOIN previous_breaks USING (break_id)) AS new,
    (SELECT count(*) FROM previous_breaks ANTI JOIN known_breaks USING (break_id)) AS cleared
