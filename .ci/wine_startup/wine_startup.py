"""Every Python that .ci/wine starts runs this first. It steers round the parts of Windows that Wine 8 lacks."""

import _winapi
import os
import sys

# Without these two, `platform` and `shutil` take their older ways, which Wine has.
sys.modules["_wmi"] = None
vars(_winapi).pop("CopyFile2", None)

# Workers inherit no request for a window. They must not load Qt, which would bring its C++ library along.
if os.environ.pop("LINGUAL_AL_WINE_WINDOW", None):
    from PySide6.QtGui import QGuiApplication

    QGuiApplication.setDesktopSettingsAware(False)  # Wine cannot tell Qt the system's colours
