-- The small definitions that the indexes and the matcher must agree on.

-- A row_id is the part's number above 40 bits that hold the row's position in it.
CREATE MACRO row_id_of(part, position) AS (part << 40) + position;
CREATE MACRO part_of(row_id) AS row_id >> 40;
CREATE MACRO position_of(row_id) AS row_id & ((1::BIGINT << 40) - 1);

-- The date in the book's zone. UTC skips the time zone library, which is far slower.
CREATE MACRO day_of(instant) AS CASE
    WHEN getvariable('timezone') = 'UTC' THEN make_timestamp(epoch_us(instant))::DATE
    ELSE timezone(getvariable('timezone'), instant)::DATE
END;
CREATE MACRO midnight_of(day) AS timezone(getvariable('timezone'), day::TIMESTAMP);

-- A reference's MD5 in two halves. The key finds rows, and with the check it proves that two
-- references are equal. hash() would not do: it collides on ids such as INV-0001. Key 0 stands
-- for "no reference".
CREATE MACRO key_half(digest) AS coalesce((digest >> 64)::UBIGINT, 0);
CREATE MACRO check_half(digest) AS (digest & 18446744073709551615::UHUGEINT)::UBIGINT;
CREATE MACRO key_of(reference) AS key_half(md5_number(reference));

-- An entry that has been through another ledger carries its link in the memo.
CREATE MACRO corrected(corrects, memo) AS coalesce(corrects, CASE
    WHEN contains(memo, 'recon-corrects:')
        THEN try(url_decode(nullif(regexp_extract(memo, 'recon-corrects:([\w.~%-]+)', 1), '')))
END);

CREATE MACRO line_gross(kind, amount) AS CASE WHEN kind = 'fee' THEN 0 ELSE amount END;
CREATE MACRO line_fee(kind, amount, fee) AS
    coalesce(fee, 0) - CASE WHEN kind = 'fee' THEN amount ELSE 0 END;
CREATE MACRO line_ref(kind, external_ref, payout_id) AS
    CASE WHEN kind = 'payout' THEN coalesce(payout_id, external_ref) ELSE external_ref END;

-- The hashes that occur more than once. Their upper halves sort faster, and leave few suspects.
CREATE MACRO repeated_hashes(source, field) AS TABLE
WITH halves AS (SELECT (field >> 32)::UINTEGER AS half FROM query_table(source)),
suspects AS (SELECT half FROM halves QUALIFY half = lag(half) OVER (ORDER BY half))

SELECT field FROM query_table(source) WHERE (field >> 32)::UINTEGER IN (FROM suspects)
GROUP BY ALL
HAVING count(*) > 1;

-- One row a leg of these rows of the ledger's index, with the leg's row_id.
CREATE MACRO legs_of(transactions) AS TABLE
SELECT * REPLACE (unnest(range(row_id, row_id + legs)) AS row_id)
FROM query_table(transactions)
WHERE NOT scattered
UNION ALL
SELECT whole.* REPLACE (leg.row_id AS row_id)
FROM query_table(transactions) AS whole
JOIN query_table('scattered_legs') AS leg
    ON leg.node = whole.node AND leg.part = part_of(whole.row_id)
WHERE scattered;
