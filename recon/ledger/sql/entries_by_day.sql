-- How many entries does each day have? One row a day that has any.
SELECT day, sum(entries)::BIGINT FROM account_days GROUP BY day
