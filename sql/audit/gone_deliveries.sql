-- The deliveries that are no longer under the input paths, and whose values depend on some setting.
SELECT delivery_id, settings_used FROM files WHERE NOT is_present AND settings_used != '{}';
