"""`python -m crossnav_cli`."""

from crossnav_cli.main import main

if __name__ == "__main__":
    main()
