-- What became of the gateway's lines? The match rate counts those that are matched or differ only
-- by an explained conversion, and leaves out fees, holds, conversions and what was brought forward.
-- Volume is money in plus money out.
SELECT gateway, currency, bucket, lines, volume::HUGEINT AS volume, gross, fees
FROM buckets
WHERE true
    AND gateway = $gateway
    AND currency = $currency
ORDER BY gateway, currency, lines DESC, bucket
