"""The command line: one thin command a module."""

import gc
import logging
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from seqlab.errors import SeqlabError
from seqlab.io.streams import say

# Each name's module, and its function there.
COMMANDS = {
    "tag": "tag",
    "train": "train",
    "eval": "evaluate",
    "distil": "distil",
    "suggest": "suggest",
    "compare": "compare",
    "inspect": "inspect",
    "sample": "sample",
    "score": "score",
    "segment": "segment",
    "genes": "genes",
}


class _Commands(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"seqlab.cli.{COMMANDS[name]}"), COMMANDS[name]) if name in COMMANDS else None


app = _Commands(
    help="Tag text, segment signals, find genes, and train, score and compare models.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


class _Notices(logging.Handler):
    """Shows each message once."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self.shown:
            self.shown.add(message)
            say(message)


def run(arguments: list[str]) -> int:
    """Returns the exit status. A mistake of the user's becomes a short message."""
    log, notices = logging.getLogger("seqlab"), _Notices()
    level = log.level
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    try:
        status = app(arguments or ["--help"], standalone_mode=False)
        sys.stdout.flush()
        return int(status or 0)
    except click.Abort, KeyboardInterrupt:
        return 130
    except click.ClickException as error:
        message, status = f"{error.format_message()} See --help.", 2
    except SeqlabError as error:
        message, status = str(error), 1
    except BrokenPipeError:
        return 1
    except OSError as error:
        message, status = f"{error.filename or 'Output'}: {error.strerror or error}.", 1
    except MemoryError:
        message, status = "There is not enough memory for this.", 1
    finally:
        log.removeHandler(notices)
        log.setLevel(level)
    say(f"Error: {message}")
    return status


def main() -> NoReturn:
    sys.stdin, sys.stdout = sys.stdin or open(os.devnull), sys.stdout or open(os.devnull, "w")  # noqa: SIM115 (closed)
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # Unfinished files are then removed.
    gc.set_threshold(50_000)  # The default would search the many lists of a corpus for cycles again and again.
    status = run(sys.argv[1:])
    gc.freeze()  # Nor need it search on the way out.
    try:
        sys.stdout.flush()
    except OSError:  # Already dealt with, but Python would report it again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.exit(status)
