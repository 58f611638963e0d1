"""What the desktop icon starts. There is no terminal then, so a failure has to be shown in another way.

The app runs as a second process, which lets this one report even a missing library or a crash inside Qt.
For the same reason, this module needs nothing but Python's own library.
"""

import ctypes
import subprocess
import sys
import tempfile

_LINES_SHOWN = 12
_ERROR_ICON = 0x10


def main() -> int:
    """Run the app with this process's arguments, and return its exit status."""
    with tempfile.TemporaryFile() as errors:
        app = [sys.executable, "-m", "lingual_al", *sys.argv[1:]]
        status = subprocess.call(app, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)
        if status != 0:
            errors.seek(0)
            _show(_explanation(errors.read().decode(errors="replace"), status))
    return status


def _explanation(errors: str, status: int) -> str:
    last_lines = errors.strip().splitlines()[-_LINES_SHOWN:]
    cause = "\n".join(last_lines) or f"It gave no reason, and ended with the status {status}."
    return (
        f"Lingual AL has stopped.\n\n{cause}\n\n"
        "If this happens at every start, install the app again. That leaves your projects as they are."
    )


def _show(message: str) -> None:
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, "Lingual AL", _ERROR_ICON)
        return
    # The other systems have no message box that is always there, but they can all show a text file.
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="Lingual AL ", suffix=".txt", delete=False) as file:
        file.write(f"{message}\n")
    subprocess.call(["open" if sys.platform == "darwin" else "xdg-open", file.name])


if __name__ == "__main__":
    sys.exit(main())
