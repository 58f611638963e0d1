"""Getting a speech model."""

from lingual_al.api.common import AnyPath, current_runner
from lingual_al.speech.models import DEFAULT_MODEL, SpeechModel, find_model
from lingual_al.workflows.speech_models import obtain_model

AnyModel = SpeechModel | AnyPath | None  # a model, its name or its folder; None is the default model


def download_model(name: str = DEFAULT_MODEL) -> SpeechModel:
    """Download a speech model from huggingface.co, unless it is here already. No other function uses the network."""
    return obtain_model(name, current_runner())


def as_model(model: AnyModel) -> SpeechModel:
    """A function's argument `model`. One that is not on this computer raises ModelNotDownloaded."""
    return model if isinstance(model, SpeechModel) else find_model(model)
