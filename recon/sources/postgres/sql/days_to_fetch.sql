-- Which days are recent, or differ between the book and the source? One row a day.
CREATE OR REPLACE TEMP MACRO pull_day(instant) AS
    make_timestamp(epoch_us(instant))::DATE - DATE '1970-01-01';

CREATE OR REPLACE TEMP TABLE pull_days AS
WITH book AS (
    SELECT
        pull_day(occurred_at) AS day,
        count(*) AS legs,
        sum(amount)::VARCHAR AS total,
        sum(('0x' || left(md5(concat_ws(
            chr(31), ledger_entry_id, transaction_id, account, amount, currency,
            coalesce(external_ref, ''), epoch_us(occurred_at),
            coalesce(corrects, ''), coalesce(memo, '')
        )), 15))::BIGINT)::VARCHAR AS digest
    FROM pull_held
    GROUP BY ALL
)

SELECT day
FROM book
FULL JOIN pull_source_days AS source USING (day)
WHERE
    (book.legs, book.total, book.digest) IS DISTINCT FROM (source.legs, source.total, source.digest)
    OR day > (SELECT max(day) FROM book) - getvariable('overlap_days')
