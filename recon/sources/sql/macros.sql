-- How does one plainly spelled cell become a value? Each macro answers null when it cannot say
-- exactly, since DuckDB's own casts round amounts and drop zones in silence.

CREATE OR REPLACE TEMP MACRO read_is_padded(x) AS
    CASE
        WHEN ascii(x) BETWEEN 33 AND 126 AND x[-1] BETWEEN '!' AND '~' THEN false
        WHEN x = '' THEN true
        ELSE regexp_matches(x, '^[ \t\r\n\xa0]|[ \t\r\n\xa0]$')
    END;

CREATE OR REPLACE TEMP MACRO read_may_be_padded(x) AS
    x < '!' OR prefix(x, chr(160)) OR x[-1] NOT BETWEEN '!' AND '~';

CREATE OR REPLACE TEMP MACRO read_filled(x) AS CASE WHEN x <> '' THEN x END;

-- trim() is slow, and few cells need it.
CREATE OR REPLACE TEMP MACRO read_trimmed(x) AS
    CASE
        WHEN x = '' THEN NULL
        WHEN read_is_padded(x) THEN nullif(trim(x, E' \t\r\n' || chr(160)), '')
        ELSE x
    END;

CREATE OR REPLACE TEMP MACRO read_filled_cells(cells) AS
    list_filter(list_transform(cells, lambda c: read_trimmed(c)), lambda c: c IS NOT NULL);

CREATE OR REPLACE TEMP MACRO read_is_dated(x) AS
    coalesce(regexp_matches(x, '^(\d{1,4}[-/.]\d\d?[-/.]\d|\d{8})'), false);

CREATE OR REPLACE TEMP MACRO read_word(x) AS strip_accents(replace(lower(x), '_', ' '));

CREATE OR REPLACE TEMP MACRO read_letters(x) AS regexp_replace(lower(x), '[^\pL\pN]', '', 'g');

-- What a spreadsheet leaves of an id: a number of fifteen digits at most, an error, or a formula.
CREATE OR REPLACE TEMP MACRO read_is_spoiled_id(x) AS
    x < '>' AND regexp_full_match(
        x,
        '\d([.,]\d+)?[Ee]\+\d+|\d{12,}[.,]0+|\d{1,3}([,.\xa0]\d{3}){4,}'
        || '|#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!)|=".*"'
    );

-- Our own CSV exports put an apostrophe before text that a spreadsheet would run as a formula.
CREATE OR REPLACE TEMP MACRO read_unguarded(x) AS
    CASE WHEN prefix(x, '''') THEN regexp_replace(x, '^''(''*[=+@\t\r-])', '\1') ELSE x END;

CREATE OR REPLACE TEMP MACRO read_decimals(code) AS
    (getvariable('read_exponents')::INTEGER[])[list_position(getvariable('read_codes'), code)];

-- "2900.0" is how a data frame with gaps prints an integer; "29.00" is major units.
CREATE OR REPLACE TEMP MACRO read_minor(x) AS
    CASE WHEN regexp_full_match(x, '-?\d+|-?\d{1,15}\.0') THEN TRY_CAST(x AS BIGINT) END;

-- Three digits after the point may be a thousand, which only the rest of the file can settle.
CREATE OR REPLACE TEMP MACRO read_major(x, decimals) AS
    CASE
        WHEN x IS NULL THEN NULL
        WHEN decimals = 2 AND x[-3] = '.' AND strlen(x) < 17
            THEN (TRY_CAST(x AS DECIMAL(15, 2)) * 100)::BIGINT
        WHEN decimals = 2 AND regexp_full_match(x, '-?\d{1,13}(\.\d)?')
            THEN (x::DECIMAL(15, 2) * 100)::BIGINT
        WHEN regexp_full_match(x, '-?\d+(\.\d+)?')
            AND strlen(rtrim(split_part(x, '.', 2), '0')) <= decimals
            AND (decimals >= 3 OR x NOT LIKE '%.___')
            THEN TRY_CAST(
                split_part(x, '.', 1) || rpad(split_part(x, '.', 2), decimals, '0') AS BIGINT
            )
        -- Nothing is nothing, even beside a blank currency.
        WHEN regexp_full_match(x, '0+(\.0+)?') THEN 0
    END;

CREATE OR REPLACE TEMP MACRO read_rescaled(units, stated, wanted) AS
    CASE
        WHEN stated <= wanted
            THEN TRY_CAST(units * rpad('1', 1 + wanted - stated, '0')::HUGEINT AS BIGINT)
        WHEN units % rpad('1', 1 + stated - wanted, '0')::BIGINT = 0
            THEN units // rpad('1', 1 + stated - wanted, '0')::BIGINT
    END;

-- Minor units from units of eight decimals. A half goes away from zero.
CREATE OR REPLACE TEMP MACRO read_fine_unit(code) AS
    rpad('1', 9 - read_decimals(code), '0')::BIGINT;

CREATE OR REPLACE TEMP MACRO read_rounded(fine, code) AS
    sign(fine) * ((abs(fine) + read_fine_unit(code) // 2) // read_fine_unit(code));

CREATE OR REPLACE TEMP MACRO read_in_zone(wall, zone_name) AS
    CASE
        WHEN zone_name = 'UTC' THEN make_timestamptz(epoch_us(wall))
        ELSE timezone(nullif(zone_name, ''), wall)
    END;

CREATE OR REPLACE TEMP MACRO read_is_in_range(instant) AS
    instant BETWEEN make_timestamptz(-2208988800000000) AND make_timestamptz(32503679999999999);

CREATE OR REPLACE TEMP MACRO read_time(x, zone_name) AS
    CASE
        WHEN x LIKE '____-__-_____:__:__'
            OR regexp_full_match(x, '\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d\.\d+)?')
            THEN read_in_zone(TRY_CAST(x AS TIMESTAMP), zone_name)
        WHEN regexp_full_match(
            x, '\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-][01]\d(:?[0-5]\d)?)'
        ) THEN TRY_CAST(x AS TIMESTAMPTZ)
        WHEN x LIKE '____-__-__'
            THEN read_in_zone(TRY_CAST(x AS TIMESTAMP), getvariable('read_book_zone'))
    END;

CREATE OR REPLACE TEMP MACRO read_zoned(x, abbreviation) AS
    CASE WHEN x LIKE '____-__-_____:__:__' THEN make_timestamptz(
        epoch_us(TRY_CAST(x AS TIMESTAMP)) - 60000000::BIGINT
        * (getvariable('read_zone_minutes')::INTEGER[])[
            list_position(getvariable('read_zones'), abbreviation)
        ]
    ) END;

-- The date as it is written, whatever time follows it.
CREATE OR REPLACE TEMP MACRO read_day(x) AS
    CASE WHEN regexp_full_match(x, '\d{4}-\d\d-\d\d([ T]\d.*)?') THEN TRY_CAST(x[:10] AS DATE) END;

-- Stripe states a date as its midnight in UTC, printed in the report's zone.
CREATE OR REPLACE TEMP MACRO read_utc_day(x, zone_name) AS
    CASE
        WHEN x LIKE '____-__-__' THEN TRY_CAST(x AS DATE)
        ELSE make_timestamp(epoch_us(read_time(x, zone_name)))::DATE
    END;

-- An amount in a message. No currency has more than four decimals.
CREATE OR REPLACE TEMP MACRO read_shown(units, code) AS
    concat(CASE read_decimals(code)
        WHEN 0 THEN units::VARCHAR
        WHEN 2 THEN (units::DECIMAL(30, 0) * 0.01)::VARCHAR
        WHEN 3 THEN (units::DECIMAL(30, 0) * 0.001)::VARCHAR
        ELSE (units::DECIMAL(30, 0) * 0.0001)::VARCHAR
    END, ' ', code);

-- The clock as it is written, which no setting of a zone changes.
CREATE OR REPLACE TEMP MACRO read_wall(x) AS
    CASE WHEN x LIKE '____-__-__%' THEN TRY_CAST(x AS TIMESTAMP) END;

-- Is units * rate / divisor the result, to within one unit and the rate's last printed place?
-- Trailing zeros are not printed, so a rate counts as having four places at least.
CREATE OR REPLACE TEMP MACRO read_agrees_with_rate(units, rate, result, divisor) AS
    TRY(
        abs(units * (rate::DECIMAL(18, 10)::DECIMAL(38, 10) * 10000000000)::HUGEINT
            - result * divisor * 10000000000)
        <= 10000000000 * divisor + abs(units) * rpad(
            '1', 11 - least(greatest(strlen(split_part(rate, '.', 2)), 4), 10)::INTEGER, '0'
        )::BIGINT
    );
