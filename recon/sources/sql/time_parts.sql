-- What are the day, clock and zone of each time? One row for each different spelling.
WITH spellings AS (
    SELECT spelled, min(source_row) AS source_row
    FROM times
    WHERE spelled IS NOT NULL
    GROUP BY spelled
),

cut AS (
    SELECT
        spelled,
        source_row,
        regexp_extract(
            CASE
                WHEN regexp_full_match(spelled, '\d{9,10}(\.\d+)?')
                    THEN make_timestamp(
                        (spelled::DECIMAL(18, 6)::DECIMAL(30, 6) * 1000000)::BIGINT
                    ) || 'Z'
                WHEN regexp_full_match(spelled, '1\d{12}') THEN epoch_ms(spelled::BIGINT) || 'Z'
                ELSE regexp_replace(
                    translate(spelled, chr(160) || chr(8239), '  '),
                    '^(\d{8})T?(\d\d)(\d\d)(\d\d)', '\1 \2:\3:\4'
                )
            END,
            '(?s)^(.*?)(?:(?:[ ,T]+|,? at )(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?'
            || ' *(?:([AaPp])\.?[Mm]\.?(?: |$))? *(.*))?$',
            ['day', 'hour', 'minute', 'second', 'half', 'zone']
        ) AS part
    FROM spellings
)

SELECT
    spelled,
    source_row,
    part.day,
    CASE WHEN part.hour <> '' THEN concat(
        lpad((CASE
            WHEN part.half = '' THEN part.hour::INTEGER
            WHEN part.hour::INTEGER > 12 THEN 99
            ELSE part.hour::INTEGER % 12 + CASE lower(part.half) WHEN 'p' THEN 12 ELSE 0 END
        END)::VARCHAR, 2, '0'),
        ':', part.minute, ':', coalesce(nullif(replace(part.second, ',', '.'), ''), '00')
    ) END AS clock,
    nullif(part.zone, '') AS zone
FROM cut
