"""Reading and writing ELAN files (.eaf)."""

import mimetypes
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from lingual_al.errors import UserError
from lingual_al.formats.elan.times import annotation_times
from lingual_al.formats.files import replacing
from lingual_al.formats.tiers import Entry, Tier, layers, unused_name

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


class Document(NamedTuple):
    tiers: list[Tier]
    media: list[str]  # the names of the linked files


def read_elan(path: Path) -> Document:
    """Read the file. Dependent tiers are given times of their own, as ELAN draws them."""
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
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", DATE=date, FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    url = unquote(media.resolve().as_uri())  # ELAN does not decode escapes
    if not relative_media.startswith(("./", "../")) and not Path(relative_media).is_absolute():
        relative_media = f"./{relative_media}"  # ELAN follows it only then
    SubElement(
        header, "MEDIA_DESCRIPTOR", MEDIA_URL=url, MIME_TYPE=_mime_type(media), RELATIVE_MEDIA_URL=relative_media
    )
    time_order = SubElement(root, "TIME_ORDER")
    slots = _add_tiers(root, tiers)
    for time, slot in sorted(slots):
        SubElement(time_order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(time))
    annotation_count = len(slots) // 2
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(annotation_count)
    SubElement(
        root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true"
    )
    ElementTree.indent(root, "    ")
    with replacing(path) as scratch:
        scratch.write_bytes(ElementTree.tostring(root, encoding="UTF-8", xml_declaration=True))


def _mime_type(media: Path) -> str:
    if media.suffix.lower() == ".wav":
        return "audio/x-wav"
    guessed, _ = mimetypes.guess_type(media)
    if guessed and guessed.startswith("video"):
        return "video/*"
    return "audio/*"


def _add_tiers(root: Element, tiers: Sequence[Tier]) -> list[tuple[float, str]]:
    """Return the time and the id of each slot that the annotations refer to. Each has two of its own."""
    slots: list[tuple[float, str]] = []
    names: list[str] = []
    number = 0
    for tier in tiers:
        for wanted_name, entries in layers(tier.name, map(_in_milliseconds, tier.annotations)):
            name = unused_name(_NOT_XML.sub(" ", wanted_name) or "tier", names)
            names.append(name)
            element = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
            for entry in entries:
                number += 1
                start_slot = f"ts{2 * number - 1}"
                end_slot = f"ts{2 * number}"
                slots += [(entry.start, start_slot), (entry.end, end_slot)]
                ids = {"ANNOTATION_ID": f"a{number}", "TIME_SLOT_REF1": start_slot, "TIME_SLOT_REF2": end_slot}
                annotation = SubElement(element, "ANNOTATION")
                aligned = SubElement(annotation, "ALIGNABLE_ANNOTATION", ids)
                SubElement(aligned, "ANNOTATION_VALUE").text = _NOT_XML.sub(" ", entry.label)
    return slots


def _in_milliseconds(entry: Entry) -> Entry:
    start = max(0, round(entry.start * 1000))
    end = max(start + 1, round(entry.end * 1000))
    return Entry(start, end, entry.label)


def _document(root: Element) -> Document:
    _check_time_units(root)
    links = root.findall("HEADER/MEDIA_DESCRIPTOR")
    origin = _time_origin(links)
    names = [tier.attrib["TIER_ID"] for tier in root.findall("TIER")]
    annotations_by_tier = [tier.findall("ANNOTATION/*") for tier in root.findall("TIER")]
    times = annotation_times(root, annotations_by_tier)
    tiers = []
    for name, annotations in zip(names, annotations_by_tier, strict=True):
        entries = []
        for annotation in annotations:
            start, end = times[annotation.attrib["ANNOTATION_ID"]]
            label = annotation.findtext("ANNOTATION_VALUE", "")
            entries.append(Entry((start + origin) / 1000, (end + origin) / 1000, label))
        tiers.append(Tier(name, tuple(sorted(entries))))
    return Document(tiers, [_file_name(link) for link in links])


def _check_time_units(root: Element) -> None:
    header = root.find("HEADER[@TIME_UNITS]")
    if header is not None and header.attrib["TIME_UNITS"] != "milliseconds":
        raise ValueError(f"its times are in {header.attrib['TIME_UNITS']}, not milliseconds")


def _time_origin(links: list[Element]) -> int:
    """The offset at which synchronised media start, in milliseconds: the sound file's, or else the first file's."""
    if not links:
        return 0
    sound = next((link for link in links if link.get("MIME_TYPE", "").startswith("audio")), links[0])
    return int(sound.get("TIME_ORIGIN", 0))


def _file_name(link: Element) -> str:
    url = unquote(link.get("MEDIA_URL", ""))
    return PurePosixPath(url.replace("\\", "/")).name
