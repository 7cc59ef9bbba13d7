"""Naming a Dask cluster, and saying how it is."""

import re
from importlib.util import find_spec
from typing import Any

import click

_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?(\[[0-9A-Fa-f:.]+\]|[\w.-]+):(?P<port>\d{1,5})")


def _checked_address(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    if given is None:
        return None
    address = given.strip().removesuffix("/")
    if not (match := _ADDRESS.fullmatch(address)) or not 0 < int(match["port"]) < 65536:
        raise click.BadParameter("give the address that `dask scheduler` prints, such as tcp://HOST:8786.")
    if not find_spec("distributed"):
        raise click.ClickException("Dask is not installed. Install `inkreel[dask]`. [dask_missing]")
    return address


dask_option = click.option(
    "--dask",
    metavar="ADDRESS",
    callback=_checked_address,
    help="Trace and render frames on the Dask cluster with this scheduler. --tracers is then 1 by default.",
)


def about_cluster(status: dict[str, Any]) -> list[str]:
    if not (cluster := status["cluster"]):
        return []
    if cluster["problem"]:
        return [f"The Dask cluster at {cluster['address']} can't be reached, and is tried again: {cluster['problem']}."]
    counts = ", ".join(f"{name}: {cluster[name]}" for name in ("workers", "threads", "joining", "refused"))
    return [f"The Dask cluster at {cluster['address']} is connected ({counts}).", *cluster["refusals"]]
