-- PostgreSQL. What does the source hold on each day? One row a day.
-- The digest adds up 60 bits of each row's MD5, so it needs no order and sees any change to any
-- column. days_to_fetch.sql works out the same for the book.
SELECT
    day,
    count(*) AS legs,
    sum(amount)::text AS total,
    sum(('x' || left(md5(convert_to(concat_ws(
        chr(31), ledger_entry_id, transaction_id, account, amount, currency,
        coalesce(external_ref, ''), (extract(EPOCH FROM occurred_at) * 1000000)::bigint,
        coalesce(corrects, ''), coalesce(memo, '')
    ), 'UTF8')), 15))::bit(60)::bigint)::text AS digest
FROM entries
GROUP BY day
