"""`python -m tripmill` is the `tripmill` command."""

from tripmill.flows.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
