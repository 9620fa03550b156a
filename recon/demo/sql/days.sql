-- What follows from a date? One row a day: when its items are due, paid out and at the bank.
CREATE TABLE days AS
SELECT
    *,
    due_on < getvariable('reached') AS is_overdue
FROM (
    SELECT
        unnest(getvariable('days')) AS day,
        unnest(getvariable('due_days')) AS due_on,
        unnest(getvariable('payout_days')) AS payout_on,
        unnest(getvariable('next_days')) AS next_on
);

SET VARIABLE overdue_until = (SELECT max(day) FROM days WHERE is_overdue);
