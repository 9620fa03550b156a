-- Which objects do the documents list? One row an object, in the file's order.
WITH pages AS (
    SELECT unnest(CASE json_type(json) WHEN 'ARRAY' THEN json::JSON[] ELSE [json] END) AS page
    FROM documents
),

objects AS (
    SELECT unnest(CASE
        WHEN json_type(page, '$.data') = 'ARRAY' THEN (page -> 'data')::JSON[]
        WHEN json_type(page, '$.transactions') = 'ARRAY' THEN (page -> 'transactions')::JSON[]
        ELSE [page]
    END) AS object
    FROM pages
)

SELECT row_number() OVER () AS source_row, object FROM objects
