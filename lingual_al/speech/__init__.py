"""The pretrained speech model, Whisper, which runs on the user's own computer."""

import os

# Both libraries report on their use unless they are told otherwise before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
