-- Which cases pass the queue's filters? One row a case.
SELECT
    break_id, bucket, external_ref, gateway, currency, difference, age_days, explanation,
    is_break OR follows IS NOT NULL AS is_break,
    gateway_amount, gateway_currency, owner, comments, pending, lapsed, outcome
FROM worded_cases
LEFT JOIN noted_cases USING (break_id)
LEFT JOIN decided USING (break_id)
WHERE true
    AND $breaks AND break_id IN (SELECT break_id FROM known_breaks)
    AND $new AND break_id IN (SELECT break_id FROM known_breaks)
    AND $new AND break_id NOT IN (SELECT break_id FROM previous_breaks)
    AND $pending AND pending IS NOT NULL
    AND $lapsed AND outcome IS NULL AND lapsed IS NOT NULL
    AND $in_transit AND outcome IS NULL
    AND $in_transit AND bucket IN (SELECT bucket FROM known_buckets WHERE is_waiting)
    AND $bank AND outcome IS NULL AND bucket = 'other_bank_line'
    AND $open AND outcome IS NULL
    AND $settled AND outcome IS NOT NULL
    AND bucket = $bucket
    AND gateway = $gateway
    AND currency = $currency
    AND owner = $owner
    AND $unassigned AND owner IS NULL
    AND age_days >= $min_age
    AND age_days <= $max_age
    AND size >= $min_amount::DECIMAL(34, 4)
    AND size <= $max_amount::DECIMAL(34, 4)
    AND break_id IN (SELECT break_id FROM pattern_members WHERE pattern_id = $pattern)
    AND (contains(text, $text) OR contains(lower(owner), $text))
    AND ($amount::DECIMAL(34, 4) IN (size, ledger_size, gateway_size) OR contains(text, $figures))
    AND ($unit IN (currency, gateway_currency) OR contains(text, $figures))
