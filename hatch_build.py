"""For an editable install, link the root folders into .editable/ravine/."""

import shutil
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class EditableLinks(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            return
        root = Path(self.root)
        package = root / ".editable" / "ravine"
        shutil.rmtree(package, ignore_errors=True)
        package.mkdir(parents=True)
        shutil.copy(root / "app" / "__main__.py", package)
        for folder in ("app", "core", "resources"):
            if sys.platform == "win32":  # a symbolic link needs privileges there
                import _winapi

                _winapi.CreateJunction(str(root / folder), str(package / folder))
            else:
                (package / folder).symlink_to(Path("..", "..", folder))
        build_data["force_include_editable"] = {
            str(package / "__main__.py"): "ravine/__main__.py",
        }
