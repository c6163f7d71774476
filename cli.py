"""The command line, run from a checkout. The installed `seqlab` command is the same program."""

from seqlab.cli import main

if __name__ == "__main__":
    main()
