"""Entries of zip files, as bundles, packs and dotLottie files have them."""

import zipfile


def is_plainly_packed(entry: zipfile.ZipInfo) -> bool:
    """The other methods can't be unpacked a bounded piece at a time."""
    is_encrypted = entry.flag_bits & 1
    return (
        entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        and not is_encrypted
        and entry.header_offset >= 0
    )


def undated_entry(name: str, method: int = zipfile.ZIP_DEFLATED) -> zipfile.ZipInfo:
    """Undated, so that one clip always gives the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type, entry.external_attr = method, 0o100644 << 16
    return entry
