"""Which speech model a detector uses. Nothing here downloads one."""

from contextlib import suppress

from msgspec import Struct

from lingual_al.errors import UserError
from lingual_al.speech.catalogue import KNOWN_MODELS
from lingual_al.speech.models import SpeechModel, find_model
from lingual_al.workflows.speech_models import chosen_model


class ModelLabel(Struct, frozen=True):
    """What a saved detector or an evaluation records of its speech model. The identity decides, not the name."""

    name: str
    identity: str

    @classmethod
    def of(cls, model: SpeechModel) -> "ModelLabel":
        return cls(model.name, model.identity)


class DetectorModelMissing(UserError):
    """The model that a detector was trained with is nowhere to be found."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name

    def __str__(self) -> str:
        return (
            f"This detector was trained with the speech model {self.name}, which was not found on this computer. "
            "Choose that model under Detector > Speech model in the window, or give it to detect with --model."
        )


def model_at_hand(choice: str | None = None) -> SpeechModel | None:
    """The model with this name or folder, or else the one chosen in the window. None if it is not on this computer."""
    with suppress(UserError):
        return find_model(choice or chosen_model())
    return None


def model_for(label: ModelLabel, given: SpeechModel | None = None) -> SpeechModel:
    """The model that a detector was trained with. Another is refused, since its features mean other things."""
    if given is None:
        return _search(label)
    if given.identity != label.identity:
        raise UserError(
            f"{given.folder}: this detector was trained with another speech model, {label.name} "
            f"(identity {label.identity[:8]}, not {given.identity[:8]}). Use that model, or train the detector again."
        )
    return given


def _search(label: ModelLabel) -> SpeechModel:
    """A model of the same name is tried first, since a model's identity takes a moment to work out."""
    names = sorted((known.name for known in KNOWN_MODELS), key=lambda name: name != label.name)
    for choice in [names[0], chosen_model(), *names[1:]]:
        model = model_at_hand(choice)
        if model and model.identity == label.identity:
            return model
    raise DetectorModelMissing(label.name)
