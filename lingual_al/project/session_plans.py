"""What each session started from, so that it resumes and replays alike whatever changes in the project later."""

import sqlite3

import msgspec

from lingual_al.cues.methods import Aim
from lingual_al.cues.stored import StartingPrior, StoredDesign
from lingual_al.errors import UserError
from lingual_al.project.folder import Project
from lingual_al.project.settings.listening import ListeningSettings

# A plan's version says which learner chose its trials. Raise this when the same plan, seed and answers would lead to
# other trials, and go on replaying the earlier versions as they ran.
#   1: the adaptive method aims at the probabilities. Project format 1 holds only these.
#   2: it aims at the listener's own weights.
PLAN_VERSION = 2

_INSERT = (
    "INSERT INTO session_plans (session, version, design, settings, prior, truth)"
    " VALUES (:session, :version, :design, :settings, :prior, :truth)"
)


def _empty_design() -> StoredDesign:
    return StoredDesign(factors=[], conditions=[], items=[], levels={}, ordered={})


class SessionPlan(msgspec.Struct, frozen=True):
    """The design, settings and prior that a session began with. One without a design cannot be replayed."""

    design: StoredDesign = msgspec.field(default_factory=_empty_design)
    settings: ListeningSettings = msgspec.field(default_factory=ListeningSettings)
    prior: StartingPrior | None = None  # removed when someone whose answers went into it is erased
    truth: list[float] | None = None  # a virtual agent's probability in each condition of the design
    version: int = PLAN_VERSION

    @property
    def aim(self) -> Aim:
        return Aim.PROBABILITIES if self.version == 1 else Aim.WEIGHTS


def as_stored(plan: SessionPlan) -> SessionPlan:
    """The plan exactly as it will be read back, so that a first sitting starts from what a later one will."""
    return msgspec.json.decode(_to_json(plan), type=SessionPlan)


def insert_plan(db: sqlite3.Connection, session_id: str, plan: SessionPlan) -> None:
    row = {
        "session": session_id,
        "version": plan.version,
        "design": _to_json(plan.design),
        "settings": _to_json(plan.settings),
        "prior": _to_json(plan.prior),
        "truth": _to_json(plan.truth),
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
            prior=msgspec.json.decode(row["prior"], type=StartingPrior | None),
            truth=msgspec.json.decode(row["truth"], type=list[float] | None),
            version=row["version"],
        )
    except msgspec.DecodeError as error:
        raise UserError(
            f"{project.file}: the plan of {row['participant']}'s session cannot be read ({error}). Restore a backup."
        ) from None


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
        "SELECT session, participant, version, design, settings, prior, truth"
        " FROM session_plans JOIN sessions ON id = session WHERE session = ?",
        (session_id,),
    )
    if not rows:
        raise UserError("That session has been erased.")
    return rows[0]


def _to_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=float).decode()  # the hook is for numpy's numbers
