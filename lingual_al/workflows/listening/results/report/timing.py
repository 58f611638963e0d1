"""What the report's methods say about the booths' loopback tests."""

from collections.abc import Sequence

from lingual_al.project.sessions import Session


def loopback_sentences(sessions: Sequence[Session]) -> list[str]:
    """There are none unless a booth was tested."""
    delays = [session.loopback_delay for session in sessions if session.loopback_delay is not None]
    if not delays:
        return []
    least, most = (f"{delay * 1000:z.0f}" for delay in (min(delays), max(delays)))
    amount = least if least == most else f"{least} to {most}"
    sd = max(session.loopback_sd or 0.0 for session in sessions) * 1000
    spread = f"SD {sd:.1f} ms" if len(set(delays)) == 1 else f"SD at most {sd:.1f} ms"
    scope = "" if len(delays) == len(sessions) else f" that covers {len(delays)} of the {len(sessions)} sessions"
    return [
        f"In a loopback test{scope}, sound arrived {amount} ms after its logged onset ({spread}), "
        "including the delay of the recording input.",
        "Reaction times were not corrected for this.",
    ]
