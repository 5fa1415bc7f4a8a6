"""A hatchling metadata hook. It leaves out the dependencies that this machine cannot install."""

from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging import tags


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        # onnxruntime has no wheel for musl, the C library of Alpine, and no marker names the C library.
        is_musl = any(platform.startswith("musllinux") for platform in tags.platform_tags())
        wanted = self.config["dependencies"]
        metadata["dependencies"] = [
            each for each in wanted if not (is_musl and each.startswith("onnxruntime"))
        ]
