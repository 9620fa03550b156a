-- The small definitions that the store and the layers above it must agree on.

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

-- Half of a reference's MD5, which no version of any library changes. It is 0 for none.
CREATE MACRO key_of(reference) AS coalesce((md5_number(reference) >> 64)::UBIGINT, 0);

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
