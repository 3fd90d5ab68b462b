"""What a page needs to show the figure and the controls of one scene."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Viewer:
    name: str  # the key under which its script registers in `viewers`
    data: Mapping[str, Any]  # reaches the script as JSON, so it holds no NaN or infinity
    files: tuple[str, ...]  # its scripts and styles in resources/web, in order
    note: str  # tells the reader which controls are live
    code: str = "null"  # a generated JavaScript expression, which holds no text of the user's


def data_url(kind: str, content: bytes) -> str:
    """A picture as an address that needs no request."""
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
