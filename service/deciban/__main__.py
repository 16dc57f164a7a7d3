"""`python -m deciban` is the `deciban` command."""

from deciban.cli import main

# A process of the service's pool imports this module too.
if __name__ == "__main__":
    main()
