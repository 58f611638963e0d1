"""What the researcher decides, as stored in project.toml. TOML has no null, so None may only be a default."""

from typing import Literal

from msgspec import Struct, field

from lingual_al.project.settings.annotation import AnnotationSettings
from lingual_al.project.settings.detector import DetectorSettings
from lingual_al.project.settings.figures import FigureSettings
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.settings.plan import PlanSettings
from lingual_al.project.settings.recipe import Recipe

KindOfWork = Literal["listening", "annotation"]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """The whole of project.toml. Each struct in it is a section of the file."""

    title: str = ""
    synthetic: bool = False
    started_as: KindOfWork | None = None
    all_pages: bool = False  # the window also lists the pages of the other kind of work
    listening: ListeningSettings = field(default_factory=ListeningSettings)
    annotation: AnnotationSettings = field(default_factory=AnnotationSettings)
    detector: DetectorSettings = field(default_factory=DetectorSettings)
    recipe: Recipe = field(default_factory=Recipe)
    plan: PlanSettings = field(default_factory=PlanSettings)
    figures: FigureSettings = field(default_factory=FigureSettings)
