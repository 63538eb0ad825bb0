-- Where each stop lies. `moorings` has all else that ports need of it.
SELECT stop_id, lat, lon FROM stops;
