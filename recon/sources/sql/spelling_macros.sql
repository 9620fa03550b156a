-- How is a cell that a person or a spreadsheet wrote respelled plainly? '?' where it cannot be.

CREATE OR REPLACE TEMP MACRO read_code(x) AS
    CASE
        WHEN x = '€' THEN 'EUR'
        WHEN x = '£' THEN 'GBP'
        WHEN x IN ('$', '¥', 'kr') AND getvariable('read_currency') <> ''
            THEN getvariable('read_currency')
        ELSE upper(x)
    END;

-- What surrounds the digits, which stand as 0, once the row's own currency is gone. Another
-- currency's code or symbol stays, and so spoils the cell. QuickBooks writes =225.00.
CREATE OR REPLACE TEMP MACRO read_sign(x, code) AS
    translate(
        replace(
            regexp_replace(upper(ltrim(x, '=')), '[.,]?\d(.*\d)?', '0'), coalesce(code, '?'), ''
        ),
        '−– ''' || chr(160) || chr(8239) || CASE code
            WHEN 'EUR' THEN '€' WHEN 'GBP' THEN '£' WHEN 'JPY' THEN '¥￥'
            WHEN 'CNY' THEN '¥￥' WHEN 'INR' THEN '₹' WHEN 'CHF' THEN '' ELSE '$'
        END,
        '--'
    );

CREATE OR REPLACE TEMP MACRO read_digits(x) AS
    translate(regexp_extract(x, '[.,]?\d(.*\d)?'), '''’' || chr(160) || chr(8239), '    ');

CREATE OR REPLACE TEMP MACRO read_ungrouped(digits) AS
    CASE WHEN regexp_full_match(
        digits, '(\d*|[1-9]\d{0,2}((,\d{3})+|( \d{3})+|(,\d\d)+,\d{3}))(\.\d+)?'
    ) THEN '0' || translate(digits, ', ', '') END;

-- An exponent is taken only where the digits reach the minor unit: 1.23E+04 may have been rounded.
CREATE OR REPLACE TEMP MACRO read_expanded(x, decimals) AS
    CASE WHEN strlen(regexp_extract(x, '\.(\d+)', 1)) - split_part(upper(x), 'E', 2)::INTEGER
            >= decimals
        THEN rtrim(rtrim(x::DECIMAL(38, 18)::VARCHAR, '0'), '.')
        ELSE '?'
    END;

CREATE OR REPLACE TEMP MACRO read_plain(x, code, decimals) AS
    CASE
        WHEN x IS NULL OR regexp_full_match(x, '-?\d+') THEN x
        WHEN regexp_full_match(x, '-?\d+\.\d\d?') AND getvariable('read_mark') = '.' THEN x
        WHEN regexp_full_match(x, '-?\d(\.\d{1,9})?[Ee][+-]0?\d') THEN read_expanded(x, decimals)
        ELSE coalesce(
            CASE read_sign(x, code)
                WHEN '0' THEN '' WHEN '+0' THEN ''
                WHEN '-0' THEN '-' WHEN '0-' THEN '-' WHEN '(0)' THEN '-'
            END
            || read_ungrouped(translate(
                read_digits(x), CASE getvariable('read_mark') WHEN ',' THEN ',.' ELSE '.,' END, '.,'
            )),
            '?'
        )
    END;

CREATE OR REPLACE TEMP MACRO read_plain_minor(x, code) AS read_plain(x, code, 0);

-- The decimal mark is settled by now, so a fourth decimal keeps three from being doubted again.
CREATE OR REPLACE TEMP MACRO read_plain_major(x, code) AS
    regexp_replace(read_plain(x, code, read_decimals(code)), '(\.\d{3})$', '\10');

CREATE OR REPLACE TEMP MACRO read_number(plain) AS TRY_CAST(plain AS DECIMAL(28, 8));

-- The cells that may be the amount in a row that keeps to no columns, last first. One may follow
-- its label, as in "Opening balance: 100.00". Dates are not among them.
CREATE OR REPLACE TEMP MACRO read_loose_figures(cells) AS
    list_reverse(list_filter(
        list_transform(cells, lambda c: trim(regexp_replace(c, '^\pL.*: ', ''))),
        lambda c: regexp_full_match(c, '\PL{0,2}(\p{Lu}{3})?\PL*\d\PL*(\p{Lu}{3})?')
            AND NOT regexp_matches(c, '\d[-/]\d|^\d\d?\.\d\d?\.\d|^(19|20)\d{6}$|:')
    ));
