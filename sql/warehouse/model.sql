SELECT * FROM models WHERE name = $name
