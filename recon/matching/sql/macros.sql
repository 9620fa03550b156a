-- The one value that a group has, if it has just one.
CREATE MACRO sole(field) AS CASE WHEN min(field) = max(field) THEN min(field) END;

-- The stable name of a case, by which decisions in people's books know it. These must never change.
-- Those of items are many, so they do without JSON, which is slow.
CREATE MACRO name_from(text) AS 'brk_' || md5(text)[:16];
CREATE MACRO name_of(parts) AS name_from(to_json(parts)::VARCHAR);
CREATE MACRO item_name(gateway, side, id, ref, currency, is_summary) AS name_from(
    concat(strlen(id), side[1], currency, if(is_summary, '+', '-'), id, gateway, ' ', ref)
);
CREATE MACRO group_name(gateway, rule, ref, currency, gross) AS name_from(
    concat(if(rule = 'sums', currency, rule), if(gross > 0, '+', '-'), key_of(ref), ' ', gateway)
);

-- Is a case as it was? Its `state` has its amounts, but not their currencies.
CREATE MACRO is_unchanged(was, present) AS
    was.state = present.state AND (was.currency <> present.currency) IS NOT TRUE
    AND (was.gateway_currency <> present.detail) IS NOT TRUE;

-- A converted line may be off by one minor unit.
CREATE MACRO is_rounding(difference, converted_lines) AS abs(difference) <= converted_lines;
CREATE MACRO bulk_bucket(residue) AS if(residue <> 0, 'fx_rounding', 'matched');
CREATE MACRO could_be_a_rate(difference, amount) AS
    abs(difference) < abs(amount) - abs(amount) // 10;

-- Summary books compare a gateway's trade by its daily totals, so those lines are never read.
CREATE MACRO is_summed(feed, kind) AS CASE
    WHEN len(getvariable('summary_gateways')) = 0 THEN false
    ELSE feed IN getvariable('summary_gateways') AND kind IN ('charge', 'refund', 'dispute', 'fee')
END;

-- Where the opening states its unbooked fees, that figure stands in for all fees before the start.
CREATE MACRO is_brought(feed, code, day) AS (
    day < getvariable('start') AND list_contains(getvariable('fees_stated'), code || feed)
) IS TRUE;

-- The first id of the lines that share a key, if they take one currency out and bring another in.
CREATE MACRO conversion_of(id, gross, currency, shared) AS CASE
    WHEN min(gross) OVER (PARTITION BY shared) < 0 AND max(gross) OVER (PARTITION BY shared) > 0
        AND count(DISTINCT currency) OVER (PARTITION BY shared) > 1
        THEN min(id) OVER (PARTITION BY shared)
END;

-- Is this a case of a bank line that no payout has?
CREATE MACRO is_bank_line(bucket) AS bucket IN ('other_bank_line', 'unexplained_deposit');

-- The words of a bank line's text.
CREATE MACRO tokens_of(text) AS
    list_filter(regexp_split_to_array(upper(text), '[^\pL\pN_]+'), lambda token: token <> '');
CREATE MACRO phrase_of(tokens) AS ' ' || array_to_string(tokens, ' ') || ' ';
-- Those that tell one payer from another: no ids, months, or words that any transfer may have.
CREATE MACRO telling_words(tokens) AS list_sort(list_distinct(list_filter(
    tokens,
    lambda token: regexp_full_match(token, '\pL{3,}') AND NOT regexp_full_match(
        token,
        'ACH|BACS|BANK|BGC|CARD|CCD|CREDIT|DEBIT|DEFAULT|DEPOSIT|DIRECT|EFT|ELECTRONIC|FASTER|FPI|'
        || 'FROM|GATEWAY|INCOMING|MAIN|MOBILE|ONLINE|PAYMENTS?|PPD|RECEIVED|REF|SEPA|SHOP|THE|'
        || 'TRANSFER|WEB|WIRE|EREF|SVWZ|GUTSCHRIFT|(Ü|UE)BERWEISUNG|VIR|VIREMENT|OVERBOEKING|'
        || 'BONIFICO|TRANSFERENCIA|JAN(UARY)?|FEB(RUARY)?|MAR(CH)?|APR(IL)?|MAY|JUNE?|JULY?|'
        || 'AUG(UST)?|SEP(TEMBER)?|OCT(OBER)?|NOV(EMBER)?|DEC(EMBER)?'
    )
)));

CREATE MACRO money(amount, currency) AS
    CASE WHEN amount < 0 THEN '-' ELSE '' END
    || format('{:,}', abs(amount) // (10 ** getvariable('exponents')[currency])::BIGINT)
    || CASE WHEN getvariable('exponents')[currency] = 0 THEN '' ELSE '.' || lpad(
        (abs(amount) % (10 ** getvariable('exponents')[currency])::BIGINT)::VARCHAR,
        getvariable('exponents')[currency], '0'
    ) END
    || ' ' || currency;

-- The first wording that fits a case's traits, filled in. Its pieces are each a text and the name
-- of the value that follows it, so nothing in a value is ever taken for a placeholder.
CREATE MACRO sentence(wordings, traits, words) AS array_to_string(
    list_transform(
        list_filter(wordings, lambda w: w.trait = 'otherwise' OR w.trait IN traits)[1].pieces,
        lambda piece: concat(piece.text, words[piece.name])
    ),
    ''
);

-- Money in and money out under one reference pair apart. A reference's hash is even, so its last
-- bit can hold the direction.
CREATE MACRO way_of(ref_hash, amount) AS ref_hash | (amount < 0)::UBIGINT;
