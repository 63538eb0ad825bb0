"""One Prefect task per stage: read tables, call the library, write tables."""
