"""The models that the app can download: OpenAI's own files, each pinned to one revision."""

from dataclasses import dataclass
from pathlib import Path

from lingual_al.locations import user_folder


@dataclass(frozen=True)
class KnownModel:
    name: str
    merit: str  # why someone would choose it
    revision: str
    weights_bytes: int
    weights_sha256: str

    @property
    def repository(self) -> str:
        return f"openai/{self.name}"

    @property
    def size(self) -> str:
        """Of the whole download, such as "293 MB". The tokenizer and the settings add about 3 MB to the weights."""
        megabytes = self.weights_bytes / 1e6 + 3
        return f"{megabytes:.0f} MB" if megabytes < 1000 else f"{megabytes / 1000:.1f} GB"

    @property
    def folder(self) -> Path:
        """Where it is kept. The folder exists only once the model is whole."""
        return user_folder("data", "models") / self.name


KNOWN_MODELS = [
    KnownModel(
        "whisper-tiny",
        "fastest, many errors",
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        151_061_672,
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    ),
    KnownModel(
        "whisper-base",
        "fast",
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        290_403_936,
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    ),
    KnownModel(
        "whisper-small",
        "fewer errors, slower",
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        966_995_080,
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    ),
    KnownModel(
        "whisper-large-v3-turbo",
        "fewest errors, slowest",
        "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        1_617_824_864,
        "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
    ),
]


def known_model(name: str) -> KnownModel | None:
    """The model that is called `base`, `whisper-base` or `openai/whisper-base`, and so on."""
    typed = name.strip().lower()
    for model in KNOWN_MODELS:
        if typed in (model.name, model.repository, model.name.removeprefix("whisper-")):
            return model
    return None
