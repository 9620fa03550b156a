CREATE MACRO could_be_a_rate(difference, amount) AS
    abs(difference) < abs(amount) - abs(amount) // 10;

-- Each case in one sentence, with what to do about it.
CREATE MACRO told(source) AS TABLE
WITH mismatched AS (
    SELECT
        break_id,
        string_agg(words, ' and ' ORDER BY currency) FILTER (side = 'ledger') AS booked,
        string_agg(words, ' and ' ORDER BY currency) FILTER (side = 'gateway') AS reported
    FROM (SELECT *, money(amount, currency) AS words FROM amounts_by_currency(outcomes))
    GROUP BY break_id
),

worded AS (
    SELECT
        *,
        day_of(occurred_at) AS day,
        CASE bucket WHEN 'currency_mismatch' THEN detail ELSE currency END AS gateway_currency,
        coalesce(booked, money(ledger_amount, currency)) AS ours,
        coalesce(reported, money(gateway_amount, currency)) AS theirs,
        money(abs(difference), currency) AS gap,
        CASE WHEN external_ref IS NULL THEN 'with no reference' ELSE 'under ' || external_ref END
            AS named,
        CASE kind WHEN 'summary' THEN 'lines' WHEN 'adjustment' THEN 'an adjustment'
            ELSE 'a ' || coalesce(kind, 'line') END AS what,
        format('The ledger has {} {} and the gateway {}', ours, named, theirs) AS both_say,
        detail IS NOT NULL
            AND bucket IN ('missing_in_gateway', 'missing_in_ledger', 'amount_mismatch') AS is_fee,
        if(is_fee, '; the fees for ' || detail || ' are off the same way.', '.') AS ending
    FROM query_table(source)
    LEFT JOIN mismatched USING (break_id)
)

SELECT
    break_id, gateway, external_ref, bucket, currency, difference, occurred_at,
    getvariable('today') - day AS age_days,
    CASE bucket
        WHEN 'missing_in_gateway' THEN format(
            'The ledger booked {} {} on {}, and the gateway has no line for it, due by {}{}',
            ours, named, day, due, ending)
        WHEN 'missing_in_ledger' THEN format(
            'The gateway reported {} of {} {} on {}, and the ledger has no entry for it, '
            || 'due by {}{}',
            what, theirs, named, day, due, ending)
        WHEN 'duplicate_entry' THEN format(
            'The ledger booked {} {} again on {}, and the gateway has no second line.', ours, named,
            day)
        WHEN 'duplicate_line' THEN format(
            'The gateway reported {} {} again on {}, and the ledger has no second entry.',
            theirs, named, day)
        WHEN 'amount_mismatch' THEN both_say || CASE
            WHEN ledger_amount::HUGEINT * 100 = gateway_amount
                OR ledger_amount = gateway_amount::HUGEINT * 100
                THEN ': one is 100 times the other, as when major and minor units are confused.'
            ELSE format(', a difference of {}{}', gap, ending) END
        WHEN 'fee_netted'
            THEN format('{}: the {} fee is netted off, and is on no fee account.', both_say, gap)
        WHEN 'fx_difference'
            THEN format('{} after conversion: {} is more than rounding.', both_say, gap)
        WHEN 'fx_rate'
            THEN format('{} after conversion: {} is within the tolerance.', both_say, gap)
        WHEN 'fx_rounding' THEN format('{} after conversion: {} is rounding.', both_say, gap)
        WHEN 'currency_mismatch' THEN both_say || ', in another currency.'
        WHEN 'in_transit' THEN format(
            'Only the {} has {} {} so far{}.',
            CASE WHEN ledger_amount IS NULL THEN 'gateway' ELSE 'ledger' END,
            coalesce(ours, theirs), named,
            CASE
                WHEN waits_on IS NOT NULL
                    THEN format(', and the {} feed does not reach {}', waits_on, due)
                WHEN due >= getvariable('today') THEN format('; the other side has until {}', due)
                ELSE ', waiting for its payout'
            END)
        WHEN 'payout_mismatch' THEN CASE detail
            WHEN 'unlisted' THEN format(
                'Payout {} of {} lists no lines, and takes {} more than the running balance held.',
                external_ref, theirs, gap)
            ELSE format(
                'Payout {} paid {} but its lines net to {}, leaving {} unexplained.',
                external_ref, theirs, ours, gap) END
        WHEN 'fee_mismatch' THEN format(
            'For {} the gateway charged {} in fees and the ledger booked {}.',
            CASE detail WHEN 'payout' THEN 'payout ' || external_ref
                WHEN 'opening' THEN 'the payouts of the opening balance' ELSE external_ref END,
            theirs, CASE WHEN ledger_amount = 0 THEN 'none' ELSE ours END)
        WHEN 'over_refund' THEN format(
            'Charge {} of {} has been refunded {}, which is {} too much.', external_ref, theirs,
            ours, gap)
        WHEN 'balance_mismatch' THEN format(
            'The gateway reported a balance of {} on {}, but its lines to that day sum to {}{}.',
            theirs, day, ours, if(is_break, '', ' so far'))
        WHEN 'opening_difference' THEN format(
            'The two opening balances differ by {} that no opening item explains.', gap)
        WHEN 'missing_in_bank' THEN format(
            'Payout {} of {} was due at the bank by {}, and no deposit matches it.', external_ref,
            theirs, due)
        WHEN 'deposit_in_transit' THEN format(
            'Payout {} of {} is due at the bank by {}{}.', external_ref, theirs, due,
            CASE WHEN waits_on IS NULL THEN '' ELSE ', which the statements do not cover yet' END)
        WHEN 'bank_mismatch' THEN format(
            'Payout {} {} but the bank received {}.', external_ref,
            if(detail = 'failed', 'failed, says the gateway,', 'was ' || theirs), ours)
        WHEN 'returned_payout' THEN format(
            'The bank sent payout {} of {} back on {}, and the gateway has not reported that.',
            external_ref, theirs, day)
        WHEN 'other_bank_line'
            THEN format('The bank booked {} on {}, which is no payout.', ours, day)
    END AS explanation,
    CASE (CASE WHEN is_fee THEN 'fee' WHEN waits_on IS NULL THEN bucket END)
        WHEN 'fee' THEN if(
            ledger_amount IS NULL,
            'It seems to be booked as a fee. Reverse that and book it under this reference on '
            || 'another account, or accept it.',
            'It seems to be a fee on an account of its own. Add that to fee_accounts, or move it '
            || 'to a fee account with an entry that corrects this one.')
        WHEN 'missing_in_gateway' THEN
            'If the payment failed, reverse the entry; otherwise export those days again or '
            || 'correct its reference.'
        WHEN 'missing_in_ledger'
            THEN 'Book it under this reference, or match it to the entry that has another.'
            || if(
                kind = 'payout',
                ' If it is booked, check that bank_account names the account it went to.', ''
            )
        WHEN 'duplicate_entry' THEN 'Reverse the second entry: `recon adjust` has the reversal.'
        WHEN 'duplicate_line' THEN
            'If the money moved twice, book it; otherwise retract the file that repeats the line.'
        WHEN 'amount_mismatch'
            THEN 'Post an entry that corrects the ledger''s, or write the difference off.'
        WHEN 'fee_netted' THEN
            'If the fee is on an account of its own, add that to fee_accounts; otherwise '
            || '`recon adjust` has the entry.'
        WHEN 'fx_difference' THEN if(
            could_be_a_rate(difference, gateway_amount),
            'Check the rate, then book the difference: `recon adjust` has the entry.',
            'No rate explains this much: look for an entry that is doubled, missing or in the '
            || 'wrong unit.')
        WHEN 'fx_rate' THEN 'Nothing is wrong. `recon adjust` can book the difference.'
        WHEN 'fx_rounding' THEN 'Nothing is wrong. `recon adjust` can book the residue.'
        WHEN 'currency_mismatch' THEN 'Reverse the entry and book it in the currency that was paid.'
        WHEN 'payout_mismatch' THEN
            'Export the payout again in full; if its lines lie before your first export, set '
            || 'start_date and the opening balance; otherwise ask the gateway, and accept the gap '
            || 'with their answer.'
        WHEN 'fee_mismatch' THEN 'Book the difference: `recon adjust` has the entry.'
        WHEN 'over_refund' THEN 'Recover the excess from the customer, or accept it with a reason.'
        WHEN 'balance_mismatch' THEN
            'Ingest the lines that are missing, set the opening balance, or report the balance '
            || 'again if it was mistyped.'
        WHEN 'opening_difference' THEN
            'In recon.toml, check both opening balances and list the items, reserves and fees '
            || 'that were open then.'
        WHEN 'missing_in_bank' THEN
            'Look for a deposit that joins several payouts or is short by a charge; otherwise ask '
            || 'the gateway to trace it.'
        WHEN 'bank_mismatch' THEN 'If the bank took a charge, write it off; otherwise ask the bank.'
        WHEN 'returned_payout'
            THEN 'Check the bank details, and ingest the gateway''s line for the failed payout.'
        ELSE CASE WHEN waits_on IS NULL THEN 'Nothing yet.'
            ELSE format(
                'Ingest a newer {} file, or say how far it reaches with --through.', waits_on
            ) END
    END AS remedy,
    ledger_amount, gateway_amount, due, transaction_id, line_id, payout_id, kind, gateway_currency,
    is_break, waits_on, detail, state
FROM worded;

CREATE VIEW open_breaks AS FROM open_cases WHERE is_break;
CREATE VIEW breaks AS SELECT * EXCLUDE (is_break, waits_on, detail, state) FROM told(open_breaks);

CREATE VIEW in_transit_cases AS
FROM open_cases WHERE bucket IN ('in_transit', 'deposit_in_transit');
CREATE VIEW in_transit AS SELECT * EXCLUDE (is_break, detail, state) FROM told(in_transit_cases);
