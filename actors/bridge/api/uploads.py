"""Resumable uploads."""

import re
from base64 import b64decode

from starlette.responses import Response

from inkreel.actors.bridge.api.call import Call, Routes
from inkreel.actors.bridge.replies import reply
from inkreel.actors.bridge.uploads import NewUpload, Upload
from inkreel.schemas.fields import invalid

routes = Routes()


@routes.on("POST", "/api/uploads")
def create(call: Call) -> Response:
    return reply(call.bridge.uploads.create(call.client.session.name, call.body(NewUpload)), 201)


@routes.on("GET", "/api/uploads/{upload_id}")
def show(call: Call, upload_id: str) -> Upload:
    return call.bridge.uploads.get(call.client.session.name, upload_id)


@routes.on("PATCH", "/api/uploads/{upload_id}")
async def append(call: Call, upload_id: str) -> Upload:
    headers = call.request.headers
    if not re.fullmatch("[0-9]{1,16}", offset := headers.get("upload-offset", "")):
        raise invalid("the header Upload-Offset must give the position of the first byte")
    sha256 = None
    if "content-digest" in headers:
        if not (found := re.search("sha-256=:([A-Za-z0-9+/]{43}=):", headers["content-digest"])):
            raise invalid("the header Content-Digest must have the form sha-256=:BASE64:")
        sha256 = b64decode(found[1])
    return await call.bridge.uploads.append(
        call.client.session.name, upload_id, int(offset), call.request.stream(), sha256
    )


@routes.on("DELETE", "/api/uploads/{upload_id}")
def delete(call: Call, upload_id: str) -> dict[str, str]:
    call.bridge.uploads.delete(call.client.session.name, upload_id)
    return {"deleted": upload_id}
