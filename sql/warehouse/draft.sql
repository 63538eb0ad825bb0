-- A private copy need not survive a crash. It is checkpointed and flushed once, just before it is published.
SET GLOBAL fsync_mode = 'NONE';
SET GLOBAL checkpoint_threshold = '256MB'
