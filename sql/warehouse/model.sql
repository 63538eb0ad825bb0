-- The model of a name, if it has been fitted.
FROM models WHERE name = $name;
