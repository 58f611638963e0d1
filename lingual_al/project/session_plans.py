"""What each session started from, so that it resumes and replays alike whatever changes in the project later."""

import sqlite3

import msgspec

from lingual_al.cues.methods import Aim
from lingual_al.cues.scale import Scale
from lingual_al.cues.stored import StartingPrior, StoredDesign
from lingual_al.errors import UserError
from lingual_al.project.folder import Project
from lingual_al.project.settings.blocks import MAIN_BLOCK
from lingual_al.project.settings.listening import ListeningSettings

# A plan's version says which learner chose its trials. Raise this when the same plan, seed and answers would lead to
# other trials, and go on replaying the earlier versions as they ran.
#   1: the adaptive method aims at the probabilities. Project format 1 holds only these.
#   2: it aims at the listener's own weights.
#   3: a session has blocks, the balanced method plays whole passes, and fillers and catch trials come at random places.
PLAN_VERSION = 3

# The settings that make up a session's scale, and the SQL that takes them from its plan as a JSON list.
_SCALE_SETTINGS = ("answer_kind", "labels", "lowest", "highest")
SCALE_SQL = "json_extract(settings, " + ", ".join(f"'$.{name}'" for name in _SCALE_SETTINGS) + ")"

_INSERT = (
    "INSERT INTO session_plans (session, version, design, settings, prior, truth, blocks)"
    " VALUES (:session, :version, :design, :settings, :prior, :truth, :blocks)"
)


def _empty_design() -> StoredDesign:
    return StoredDesign(factors=[], conditions=[], items=[], levels={}, ordered={})


# A virtual agent's mean answer in each condition of the design. With categories, that is a probability for each label.
Truth = list[float | list[float]]


class SessionBlock(msgspec.Struct, frozen=True):
    """What one block plays to this participant, whatever is added to the study later."""

    name: str  # of a Block in the plan's settings
    items: dict[int, list[str]] = {}  # of a test block: its conditions, with the items of each
    files: list[str] = []  # of training or exposure


class SessionPlan(msgspec.Struct, frozen=True):
    """The design, settings and priors that a session began with. One without a design cannot be replayed."""

    design: StoredDesign = msgspec.field(default_factory=_empty_design)
    settings: ListeningSettings = msgspec.field(default_factory=ListeningSettings)
    priors: dict[str, StartingPrior] = {}  # by block; removed when someone whose answers went into them is erased
    truth: Truth | None = None
    version: int = PLAN_VERSION
    blocks: tuple[SessionBlock, ...] = ()  # those of this visit and group, in order; none if the study lists none

    @property
    def aim(self) -> Aim:
        return Aim.PROBABILITIES if self.version == 1 else Aim.WEIGHTS

    @property
    def has_whole_passes(self) -> bool:
        return self.version >= 3

    @property
    def has_fixed_intervals(self) -> bool:
        """Whether fillers and catch trials come after exactly so many test trials."""
        return self.version < 3

    def planned(self, block: str) -> SessionBlock | None:
        return next((planned for planned in self.blocks if planned.name == block), None)

    def settings_of(self, block: str) -> ListeningSettings:
        """The settings with a block's own method and counts."""
        listed = [each for each in self.settings.blocks if each.name == block]
        return self.settings.for_block(listed[0]) if listed else self.settings

    def seed_of(self, block: str, session_seed: int) -> int:
        """Each block has a seed of its own, or a post-test would repeat the order of its pre-test."""
        names = [planned.name for planned in self.blocks]
        place = names.index(block) if block in names else 0
        return session_seed + (place << 32)


def as_stored(plan: SessionPlan) -> SessionPlan:
    """The plan exactly as it will be read back, so that a first sitting starts from what a later one will."""
    return msgspec.json.decode(_to_json(plan), type=SessionPlan)


def insert_plan(db: sqlite3.Connection, session_id: str, plan: SessionPlan) -> None:
    row = {
        "session": session_id,
        "version": plan.version,
        "design": _to_json(plan.design),
        "settings": _to_json(plan.settings),
        "prior": _to_json(plan.priors or None),
        "truth": _to_json(plan.truth),
        "blocks": _to_json(plan.blocks),
    }
    db.execute(_INSERT, row)


def copy_plan(db: sqlite3.Connection, source: Project, session_id: str, *, with_prior: bool) -> None:
    """Copy a plan as it was written, so that it gains no settings that did not exist when the session ran."""
    row = dict(_stored_row(source, session_id))
    if not with_prior:
        row["prior"] = _to_json(None)
    db.execute(_INSERT, row)


def read_plan(project: Project, session_id: str) -> SessionPlan:
    """A session's plan. One that a newer version of the app wrote is refused."""
    row = _stored_row(project, session_id)
    if row["version"] > PLAN_VERSION:
        raise UserError(
            f"{project.file}: a newer version of Lingual AL ran the session of {row['participant']}. "
            "Update the app to use it."
        )
    try:
        return SessionPlan(
            design=msgspec.json.decode(row["design"], type=StoredDesign),
            settings=_with_present_labels(project, msgspec.json.decode(row["settings"], type=ListeningSettings)),
            priors=_read_priors(row),
            truth=msgspec.json.decode(row["truth"], type=Truth | None),
            version=row["version"],
            blocks=msgspec.json.decode(row["blocks"], type=tuple[SessionBlock, ...]),
        )
    except msgspec.DecodeError as error:
        raise UserError(
            f"{project.file}: the plan of {row['participant']}'s session cannot be read ({error}). Restore a backup."
        ) from None


def _read_priors(row: sqlite3.Row) -> dict[str, StartingPrior]:
    if row["version"] >= 3:
        return msgspec.json.decode(row["prior"], type=dict[str, StartingPrior] | None) or {}
    prior = msgspec.json.decode(row["prior"], type=StartingPrior | None)
    return {MAIN_BLOCK: prior} if prior else {}


def read_scale(project: Project, session_id: str) -> Scale:
    """What a session's listener could answer. The rest of its plan, which is large, is not read."""
    rows = project.query(f"SELECT {SCALE_SQL} FROM session_plans WHERE session = ?", (session_id,))
    stored = msgspec.json.decode(rows[0][0]) if rows else [None] * len(_SCALE_SETTINGS)
    named = zip(_SCALE_SETTINGS, stored, strict=True)
    settings = msgspec.convert({name: value for name, value in named if value is not None}, ListeningSettings)
    return _with_present_labels(project, settings).scale


def _with_present_labels(project: Project, settings: ListeningSettings) -> ListeningSettings:
    """A session that is resumed after a label was renamed shows the buttons that it began with."""
    renamed = project.settings.listening.renamed_labels
    if renamed.keys().isdisjoint(settings.labels):
        return settings
    labels = tuple(renamed.get(label, label) for label in settings.labels)
    buttons = {renamed.get(label, label): settings.button(label) for label in settings.labels}
    reference = renamed.get(settings.reference_label, settings.reference_label)
    return msgspec.structs.replace(settings, labels=labels, buttons=buttons, reference_label=reference)


def read_settings_json(project: Project, session_id: str) -> str:
    """A session's settings as they were written, without the defaults of settings that were added since."""
    return str(_stored_row(project, session_id)["settings"])


def _stored_row(project: Project, session_id: str) -> sqlite3.Row:
    rows = project.query(
        "SELECT session, participant, version, design, settings, prior, truth, blocks"
        " FROM session_plans JOIN sessions ON id = session WHERE session = ?",
        (session_id,),
    )
    if not rows:
        raise UserError("That session has been erased.")
    return rows[0]


def _to_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=float).decode()  # the hook is for numpy's numbers
