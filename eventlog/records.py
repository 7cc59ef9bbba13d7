"""A stored value: a checksum, the format's version, then MessagePack. LMDB has no checksums of its own."""

from zlib import crc32

from inkreel.schemas.errors import InkreelError

VERSION = 1
_VERSION_BYTE = bytes([VERSION])


class DamagedRecordError(ValueError):
    pass


def seal(key: bytes, body: bytes) -> bytes:
    """The key is summed too, so that a record in the wrong place is noticed."""
    body = _VERSION_BYTE + body
    return crc32(body, crc32(key)).to_bytes(4) + body


def unseal(key: bytes, record: bytes) -> bytes:
    if len(record) < 5 or crc32(record[4:], crc32(key)).to_bytes(4) != record[:4]:
        raise DamagedRecordError("its checksum is wrong")
    if record[4] != VERSION:
        message = f"The log is in format {record[4]}, and this Inkreel reads format {VERSION}."
        raise InkreelError("log_version", message, "Upgrade Inkreel.")
    return record[5:]
