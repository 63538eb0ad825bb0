-- An even sample of the fixes that one run added. Other nights' fixes are not read.
SELECT lat, lon FROM history.fixes WHERE added_run = $run AND rowid % ($fixes // $most + 1) = 0 LIMIT $most
