-- Every version of each id that may come more than once. One row a version.
CREATE OR REPLACE TABLE versions AS
SELECT COLUMNS(lambda name: name = getvariable('id_column')) AS id, *
FROM (
    SELECT *, true AS held FROM held_rows
    UNION ALL BY NAME
    SELECT * EXCLUDE (position), false AS held FROM new_rows SEMI JOIN shared_rows USING (row_id)
);

CREATE OR REPLACE VIEW new_versions AS FROM versions WHERE NOT held;

-- How the versions of one field combine. A blank never differs from a value.
CREATE OR REPLACE MACRO differs(field) AS coalesce(min(field) <> max(field), false);
CREATE OR REPLACE MACRO newest(field, held) AS
    coalesce(max(CASE WHEN NOT held THEN field END), max(field));

-- Exports word their remarks differently. The fullest is kept, whichever came first.
CREATE OR REPLACE MACRO fullest(field, held) AS CASE
    WHEN getvariable('supersede') THEN newest(field, held)
    ELSE arg_max(field, (strlen(field), field))
END;

-- Two times agree when the earlier is the later cut to the millisecond, second, minute or day.
CREATE OR REPLACE MACRO cut_from(coarse, fine) AS CASE
    WHEN coarse = fine THEN true
    ELSE coarse IN (
        date_trunc('millisecond', fine), date_trunc('second', fine), date_trunc('minute', fine),
        midnight_of(day_of(fine))
    )
END;
CREATE OR REPLACE MACRO times_differ(instant) AS NOT cut_from(min(instant), max(instant));
CREATE OR REPLACE MACRO finest(instant, held) AS
    CASE WHEN times_differ(instant) THEN newest(instant, held) ELSE max(instant) END;
