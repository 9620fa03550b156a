-- Where do chance and ids come from? From md5 of the seed and a label, which no version changes.
CREATE MACRO digest(label) AS md5(getvariable('seed')::VARCHAR || ':' || label);

-- One of a digest's five independent draws, from 0 to 999,999.
CREATE MACRO draw(hex, slot) AS
    ('0x' || substr(hex, 1 + 6 * slot, 6))::BIGINT * 1000000 // 16777216;

CREATE MACRO make_id(prefix, label) AS
    CASE getvariable('ids')
        WHEN 'uuid' THEN digest(prefix || label)::UUID::VARCHAR
        ELSE prefix || '_' || left(digest(prefix || label), 16)
    END;

-- The reference of payment n's charge, first refund, dispute and so on.
CREATE MACRO reference(role, n) AS make_id(
    left(role, 2),
    CASE
        WHEN n < getvariable('shared_reference') THEN 'shared'
        ELSE role || n::VARCHAR
    END
);

CREATE MACRO at_hour(day, hour) AS day::TIMESTAMP + to_hours(hour);
CREATE MACRO closing_time() AS at_hour(getvariable('last_day'), 24) - to_seconds(1);
CREATE MACRO gateway_name(number) AS getvariable('gateways')[number];
CREATE MACRO clearing_account(number) AS getvariable('clearing_accounts')[number];
CREATE MACRO wrong_currency(code) AS CASE code WHEN 'CAD' THEN 'AUD' ELSE 'CAD' END;
