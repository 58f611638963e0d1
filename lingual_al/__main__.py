"""The `lingual-al` command and `python -m lingual_al`."""

import sys
from pathlib import Path


def open_window(project: Path | None) -> int:
    from lingual_al.gui.shell.app import run

    return run(project)


def main() -> None:
    if sys.stderr is None:  # pythonw on Windows, where an error would go unseen
        from lingual_al import desktop

        sys.exit(desktop.main())
    # Imported here because every worker process imports this module again.
    from lingual_al.cli import run

    run(open_window)


if __name__ == "__main__":
    main()
