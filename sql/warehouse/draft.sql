-- A private copy need not survive a crash. It is flushed once, just before it is published.
SET GLOBAL fsync_mode = 'NONE';
-- A checkpoint within a stage would compress the same half-filled row groups again and again.
SET GLOBAL checkpoint_threshold = '2GB'
