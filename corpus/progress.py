"""When to show a progress bar."""

import sys


def wants_bar(progress: bool | None) -> bool:
    """Unless the user says, terminals and notebooks get one."""
    return sys.stderr.isatty() or "ipykernel" in sys.modules if progress is None else progress
