"""The schema, and every set-wise step, as SQL files with bound values."""
