"""ELAN files (.eaf). Dependent tiers are given times of their own, as ELAN draws them."""

import mimetypes
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import count, pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from lingual_al.errors import UserError
from lingual_al.formats.files import replacing
from lingual_al.formats.tiers import Entry, Tier, layers, unused_name

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_Times = dict[str, tuple[float, float]]  # milliseconds, by annotation


class Document(NamedTuple):
    tiers: list[Tier]
    media: list[str]  # the names of the linked files


def read_elan(path: Path) -> Document:
    try:
        root = ElementTree.fromstring(path.read_bytes())
        if root.tag != "ANNOTATION_DOCUMENT":
            raise ValueError("no ANNOTATION_DOCUMENT")
        return _document(root)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise UserError(f"{path}: not a whole ELAN file ({cause}). Save it from ELAN again.") from error


def write_elan(path: Path, tiers: Sequence[Tier], media: Path, relative_media: str) -> None:
    """Times are rounded to ELAN's milliseconds. A point lasts one, and overlapping entries go on to further tiers."""
    schema = {
        "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
    }
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", schema, AUTHOR="", DATE=date, FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    kind = "video" if (mimetypes.guess_type(media)[0] or "").startswith("video") else "audio"
    mime = "audio/x-wav" if media.suffix.lower() == ".wav" else f"{kind}/*"
    url = unquote(media.resolve().as_uri())  # ELAN does not decode escapes
    SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=url, MIME_TYPE=mime, RELATIVE_MEDIA_URL=relative_media)
    order = SubElement(root, "TIME_ORDER")
    slots: list[tuple[float, str]] = []
    names: list[str] = []
    numbers = count(1)
    for tier in tiers:
        for name, entries in layers(tier.name, map(_in_milliseconds, tier.annotations)):
            names.append(unused_name(_NOT_XML.sub(" ", name) or "tier", names))
            element = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=names[-1])
            for entry in entries:
                number = next(numbers)
                first, last = f"ts{2 * number - 1}", f"ts{2 * number}"
                slots += [(entry.start, first), (entry.end, last)]
                ids = {"ANNOTATION_ID": f"a{number}", "TIME_SLOT_REF1": first, "TIME_SLOT_REF2": last}
                aligned = SubElement(SubElement(element, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ids)
                SubElement(aligned, "ANNOTATION_VALUE").text = _NOT_XML.sub(" ", entry.label)
    for time, slot in sorted(slots):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(time))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(slots) // 2)
    SubElement(
        root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true"
    )
    ElementTree.indent(root, "    ")
    with replacing(path) as scratch:
        scratch.write_bytes(ElementTree.tostring(root, encoding="UTF-8", xml_declaration=True))


def _in_milliseconds(entry: Entry) -> Entry:
    start = max(0, round(entry.start * 1000))
    return Entry(start, max(start + 1, round(entry.end * 1000)), entry.label)


def _document(root: Element) -> Document:
    if (units := root.find("HEADER[@TIME_UNITS]")) is not None and units.attrib["TIME_UNITS"] != "milliseconds":
        raise ValueError(f"its times are in {units.attrib['TIME_UNITS']}, not milliseconds")
    linked = root.findall("HEADER/MEDIA_DESCRIPTOR")
    media = [PurePosixPath(unquote(link.get("MEDIA_URL", "")).replace("\\", "/")).name for link in linked]
    # Synchronised media start at an offset. The sound file's counts, or else the first file's.
    sounds = [link for link in linked if link.get("MIME_TYPE", "").startswith("audio")] or linked
    origin = int(sounds[0].get("TIME_ORIGIN", 0)) if sounds else 0
    tiers = [(tier.attrib["TIER_ID"], tier.findall("ANNOTATION/*")) for tier in root.findall("TIER")]
    times = _aligned_times(root, [annotations for _, annotations in tiers])
    _add_referring_times(times, [annotations for _, annotations in tiers])

    def entry(annotation: Element) -> Entry:
        start, end = times[annotation.attrib["ANNOTATION_ID"]]
        return Entry((start + origin) / 1000, (end + origin) / 1000, annotation.findtext("ANNOTATION_VALUE", ""))

    return Document([Tier(name, tuple(sorted(map(entry, annotations)))) for name, annotations in tiers], media)


def _aligned_times(root: Element, tiers: list[list[Element]]) -> _Times:
    slots = {slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE") for slot in root.findall("TIME_ORDER/TIME_SLOT")}
    known = {slot: float(int(value)) for slot, value in slots.items() if value is not None}
    bounds = [
        {
            annotation.attrib["ANNOTATION_ID"]: (
                annotation.attrib["TIME_SLOT_REF1"],
                annotation.attrib["TIME_SLOT_REF2"],
            )
            for annotation in annotations
            if annotation.tag == "ALIGNABLE_ANNOTATION"
        }
        for annotations in tiers
    ]
    # A subdivision's slots may have no time. Its parent's may have none either, so repeat until nothing is gained.
    gained = True
    while gained:
        before = len(known)
        for tier in bounds:
            _share_evenly(dict(tier.values()), known)
        gained = len(known) > before
    _share_evenly(dict(pairwise(slots)), known)  # what is left has only its place in the order
    return {id_: (known[first], known[last]) for tier in bounds for id_, (first, last) in tier.items()}


def _share_evenly(following: dict[str, str], known: dict[str, float]) -> None:
    """Give times to each run of slots that lies between two which have them."""
    for first in [slot for slot in following if slot in known]:
        run, last = [], following[first]
        while last not in known and last in following:
            run.append(last)
            last = following.pop(last)
        if last in known:
            step = (known[last] - known[first]) / (len(run) + 1)
            known.update((slot, known[first] + step * number) for number, slot in enumerate(run, start=1))


def _add_referring_times(times: _Times, tiers: list[list[Element]]) -> None:
    """The annotations of one tier that refer to one parent share its time equally."""
    families: dict[str, dict[int, list[Element]]] = defaultdict(lambda: defaultdict(list))
    for number, annotations in enumerate(tiers):
        for annotation in annotations:
            if annotation.tag == "REF_ANNOTATION":
                families[annotation.attrib["ANNOTATION_REF"]][number].append(annotation)
    parents = list(times)
    while parents:
        start, end = times[parent := parents.pop()]
        for siblings in families.pop(parent, {}).values():
            edges = [start + (end - start) * place / len(siblings) for place in range(len(siblings))] + [end]
            for place, child in enumerate(_in_order(siblings)):
                times[child] = edges[place], edges[place + 1]
                parents.append(child)


def _in_order(siblings: list[Element]) -> Iterator[str]:
    after = defaultdict(list)
    for sibling in siblings:
        after[sibling.get("PREVIOUS_ANNOTATION")].append(sibling.attrib["ANNOTATION_ID"])
    waiting = after.pop(None, [])
    while waiting:
        yield (child := waiting.pop(0))
        waiting[:0] = after.pop(child, [])
