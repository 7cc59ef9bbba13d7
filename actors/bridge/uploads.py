"""Files that arrive in pieces. Each is a folder with the bytes so far, and a record of how many of them are durable."""

import asyncio
import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import AsyncIterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from inkreel.eventlog.files import digest_file, digest_of, disk_full, replace_file, sync, sync_folder
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import invalid


class NewUpload(Struct, frozen=True, forbid_unknown_fields=True):
    size: Annotated[int, Meta(ge=0, le=limits.MAX_UPLOAD_BYTES)]
    name: Annotated[str, Meta(max_length=1024)] = ""  # a label, and never part of a path


class Upload(Struct, frozen=True):
    id: str
    name: str
    size: int
    offset: int = 0
    digest: str | None = None  # once it is whole
    version: Literal[1] = 1


class Uploads:
    def __init__(self, workspace: Workspace) -> None:
        self._root, self._store = workspace.uploads, Store(workspace)
        self._root.mkdir(mode=0o700, exist_ok=True)
        self._writers: dict[str, asyncio.Task[Upload]] = {}
        self.received_bytes = 0

    def create(self, session: str, new: NewUpload) -> Upload:
        if new.size + limits.RESERVE_BYTES > shutil.disk_usage(self._root).free:
            raise disk_full()
        upload = Upload(secrets.token_hex(16), new.name, new.size, digest=None if new.size else digest_of(b""))
        folder = self._folder(session, upload.id)
        folder.parent.mkdir(exist_ok=True)
        if len(os.listdir(folder.parent)) >= limits.MAX_UPLOADS:  # noqa: PTH208
            message = f"This session already has {limits.MAX_UPLOADS:,} uploads."
            raise InkreelError("too_many_uploads", message, "Delete those that you have used.")
        folder.mkdir()
        (folder / "data").touch()
        _record(folder, upload)
        sync_folder(folder.parent)
        sync_folder(self._root)
        return upload

    def get(self, session: str, upload_id: str) -> Upload:
        try:
            return msgspec.json.decode((self._folder(session, upload_id) / "record").read_bytes(), type=Upload)
        except FileNotFoundError:
            raise _no_such_upload() from None

    def delete(self, session: str, upload_id: str) -> None:
        self.get(session, upload_id)
        shutil.rmtree(self._folder(session, upload_id), ignore_errors=True)

    def stored(self, session: str, upload_id: str) -> tuple[Path, str]:
        """The path of a whole upload in the store, and its name."""
        upload, folder = self.get(session, upload_id), self._folder(session, upload_id)
        if upload.digest is None:
            message = f"Only {upload.offset:,} of the upload's {upload.size:,} bytes have arrived."
            raise InkreelError("upload_incomplete", message, "Send the rest first.")
        os.utime(folder)
        return self._store.link(folder / "data", upload.digest), upload.name

    def expire(self) -> None:
        for folder in self._root.glob("*/*"):
            with suppress(FileNotFoundError):
                if folder.stat().st_mtime < time.time() - limits.UPLOAD_KEPT_S and folder.name not in self._writers:
                    shutil.rmtree(folder)

    async def append(
        self, session: str, upload_id: str, offset: int, body: AsyncIterable[bytes], sha256: bytes | None
    ) -> Upload:
        """A newer request takes over from an older one, whose sender may have vanished without closing it."""
        self.get(session, upload_id)
        while (older := self._writers.get(upload_id)) and not older.done():
            if not older.cancelling():
                older.cancel()
            await asyncio.wait([older])
        upload = self.get(session, upload_id)
        if offset != upload.offset:
            raise _wrong_offset(f"The upload is at byte {upload.offset}, not {offset}.")
        writer = asyncio.create_task(self._write(self._folder(session, upload_id), upload, body, sha256))
        self._writers[upload_id] = writer
        await asyncio.wait([writer])
        if self._writers.get(upload_id) is writer:
            del self._writers[upload_id]
        if writer.cancelled():
            raise _wrong_offset("Another request has taken over this upload.")
        return writer.result()

    async def _write(self, folder: Path, upload: Upload, body: AsyncIterable[bytes], sha256: bytes | None) -> Upload:
        """With a digest, none of the body counts unless all of it does. Without, it counts as it is synced."""
        hasher = hashlib.sha256()
        with (folder / "data").open("r+b") as file:
            synced = file.seek(upload.offset)
            async for chunk in body:
                if file.tell() + len(chunk) > upload.size:
                    raise invalid(f"it goes past the upload's size of {upload.size} bytes")
                file.write(chunk)
                self.received_bytes += len(chunk)
                if sha256:
                    hasher.update(chunk)
                if file.tell() - synced >= limits.SYNC_CHUNK_BYTES and file.tell() < upload.size:
                    synced = file.tell()
                    await _commit(folder, file, None if sha256 else upload)
            if sha256 and hasher.digest() != sha256:
                raise InkreelError("bad_digest", "The bytes that arrived don't match their digest.", "Send them again.")
            return await _commit(folder, file, upload) or upload

    def _folder(self, session: str, upload_id: str) -> Path:
        if not re.fullmatch("[0-9a-f]{32}", upload_id):
            raise _no_such_upload()
        return self._root / digest_of(session.encode())[:32] / upload_id


async def _commit(folder: Path, file: BinaryIO, upload: Upload | None) -> Upload | None:
    def commit() -> Upload | None:
        sync(file)
        if upload is None or upload.digest:
            return upload
        whole = file.tell() == upload.size
        return _record(
            folder, replace(upload, offset=file.tell(), digest=digest_file(folder / "data") if whole else None)
        )

    committing = asyncio.ensure_future(asyncio.to_thread(commit))
    try:
        return await asyncio.shield(committing)
    except asyncio.CancelledError:
        await committing  # the thread has the file, and the next writer must see its record
        raise


def _record(folder: Path, upload: Upload) -> Upload:
    replace_file(folder / "record", msgspec.json.encode(upload))
    return upload


def _no_such_upload() -> InkreelError:
    return InkreelError("no_such_upload", "There is no such upload in this session.", "Upload the file again.")


def _wrong_offset(message: str) -> InkreelError:
    return InkreelError("wrong_offset", message, "Ask for the upload's offset, and go on from there.")
