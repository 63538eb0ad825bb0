-- A private copy need not survive a crash. It is flushed once, just before it is published.
SET GLOBAL fsync_mode = 'NONE';
-- A checkpoint within a stage would compress the same half-filled row groups again and again.
SET GLOBAL checkpoint_threshold = '2GB';
-- A checkpoint would otherwise spend seconds on merging the half-filled row groups of earlier nights.
SET GLOBAL max_vacuum_tasks = 0;
-- A join with up to so many subjects looks for them in each row group's dictionary, and so passes over most of history.
SET GLOBAL dynamic_or_filter_threshold = 200;
-- pandas keeps text with 64-bit offsets, and would otherwise copy each column to get them.
SET GLOBAL arrow_large_buffer_size = true;
