-- What do a bank line's versions come to, and do they contradict each other? One row an id.
CREATE OR REPLACE MACRO combined(source) AS TABLE
SELECT
    id,
    differs(amount) OR differs(currency) OR differs(booked_on) OR differs(account) AS conflict,
    newest(amount, held) AS amount,
    newest(currency, held) AS currency,
    newest(booked_on, held) AS booked_on,
    id AS bank_line_id,
    fullest(reference, held) AS reference,
    fullest(description, held) AS description,
    newest(account, held) AS account
FROM query_table(source)
GROUP BY id;
