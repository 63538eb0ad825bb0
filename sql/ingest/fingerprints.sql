-- A digest of each delivery's records, which does not depend on their order. It is never stored.
SELECT delivery_id, bit_xor(hash(*COLUMNS(* EXCLUDE (delivery_id)))) AS fingerprint
FROM query_table($records)
WHERE delivery_id IN (FROM asked)
GROUP BY delivery_id;
