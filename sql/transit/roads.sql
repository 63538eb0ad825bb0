-- The edges among which the motorways are.
SELECT name, road_class, wrong_way, geometry FROM edges WHERE road_class LIKE 'motorway%';
