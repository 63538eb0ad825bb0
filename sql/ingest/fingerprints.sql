-- A digest of the records of each `wanted` delivery. It depends neither on their order nor on their file's name.
SELECT delivery_id, bit_xor(hash(*COLUMNS(* EXCLUDE (delivery_id, file)))) AS fingerprint
FROM query_table($records)
WHERE delivery_id IN (FROM wanted)
GROUP BY delivery_id;
