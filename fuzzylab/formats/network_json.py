"""Networks as JSON."""

from __future__ import annotations

from dataclasses import dataclass

import msgspec

from fuzzylab.errors import FileError, FuzzyLabError
from fuzzylab.files import FilePath
from fuzzylab.model import Network

FORMAT, VERSION = "fuzzylab-network", 1


@dataclass(frozen=True)
class _Heading:
    format: str = ""
    version: int = 0


@dataclass(frozen=True)
class _File:
    format: str
    version: int
    network: Network


def text_of(network: Network) -> str:
    return msgspec.json.format(msgspec.json.encode(_File(FORMAT, VERSION, network))).decode() + "\n"


def parse(text: str, path: FilePath) -> Network:
    try:
        heading = msgspec.json.decode(text, type=_Heading)
        if heading.format != FORMAT:
            raise FuzzyLabError("this is not a network saved by FuzzyLab")
        if heading.version > VERSION:
            raise FuzzyLabError("this network was saved by a newer FuzzyLab; update to open it")
        return msgspec.json.decode(text, type=_File).network
    except (msgspec.DecodeError, RecursionError) as error:
        raise FileError(path, f"this is not a readable network ({error})") from error
    except FuzzyLabError as error:
        raise FileError(path, str(error)) from error
