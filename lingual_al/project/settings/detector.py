from msgspec import Struct


class DetectorSettings(Struct, frozen=True, forbid_unknown_fields=True):
    pass
