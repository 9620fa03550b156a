-- A day in UTC, which is near enough for windows of days and spares the time zone library.
CREATE MACRO rough_day(instant) AS make_timestamp(epoch_us(instant))::DATE;

-- How many days apart two records of the same money are looked for.
CREATE MACRO slack() AS 5;
