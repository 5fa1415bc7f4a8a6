"""The team's and the user's settings, and what a cloned repository may not decide."""

import os
from pathlib import Path
from typing import Any

from projmem.model.errors import InvalidInputError, ProjmemError, Warn, require_choice
from projmem.model.jsontext import require_shallow
from projmem.model.limits import MEMORY_BYTES
from projmem.model.schema import violations
from projmem.model.text import decode
from projmem.store.files import read_limited, stamp_of
from projmem.store.locations import user_folder

CONFIG_FILE = "config.yaml"
_USER_ONLY = (("embedding", "base_url"), ("embedding", "api_key_env"), ("capture", "prompts"))
Config = dict[str, Any]


def load_yaml(text: str) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
            """Of a repeated key YAML keeps the last, which would silently drop a whole section."""
            node = super().compose_mapping_node(anchor)
            seen = set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in seen:
                    raise InvalidInputError(
                        f"The key at line {key.start_mark.line + 1} appears twice.",
                        "Join its two values into one.",
                        code="INVALID_YAML",
                    )
                seen.add(key.value)
            return node

    try:
        value = yaml.load(text, Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        is_tab = mark and text[mark.index : mark.index + 1] == "\t"
        hint = "Use spaces instead of the tab." if is_tab else "Correct it."
        raise InvalidInputError(f"Invalid YAML{where}.", hint, code="INVALID_YAML") from None
    require_shallow(value)
    return value


def _without_nulls(value: Any, depth: int = 3) -> Any:
    if not isinstance(value, dict) or not depth:
        return value
    return {str(key): _without_nulls(item, depth - 1) for key, item in value.items() if item is not None}


def read_config(path: Path, warn: Warn) -> Config:
    """A settings file. An unknown key is a warning, since a newer release may have written it."""
    if not path.exists():
        return {}
    try:
        config: Config = _without_nulls(load_yaml(decode(read_limited(path, MEMORY_BYTES))) or {})
    except ProjmemError as error:
        raise ProjmemError(f"{path}: {error.message}", error.hint, code="INVALID_CONFIG") from None
    for violation in violations("config", config):
        if not violation.unknown_key:
            raise ProjmemError(f"{path}: {violation}", violation.hint, code="INVALID_CONFIG")
        warn(f"{path}: {violation} {violation.hint}")
    return config


class Settings:
    """The user's settings win over the team's. A broken file is named and ignored."""

    def __init__(self, store_folder: Path, warn: Warn) -> None:
        self.team_path = store_folder / CONFIG_FILE
        self.user_path = user_folder("config") / CONFIG_FILE
        self._warn = warn
        self.team = self._read(self.team_path)
        self.user = self._read(self.user_path)
        self._drop_what_only_the_user_decides()

    def state(self) -> list[int | None]:
        """Changes when either file does."""
        return [stamp_of(path.stat()) if path.exists() else None for path in (self.team_path, self.user_path)]

    def _read(self, path: Path) -> Config:
        try:
            return read_config(path, self._warn)
        except ProjmemError as error:
            self._warn(f"{error} The file is ignored until then.")
            return {}

    def _drop_what_only_the_user_decides(self) -> None:
        dropped = [
            f"{section}.{key}" for section, key in _USER_ONLY if self.team.get(section, {}).pop(key, None)
        ]
        if self.team.get("embedding", {}).get("provider") == "openai":
            del self.team["embedding"]
            dropped.append("embedding.provider: openai")
        for name in dropped:
            self._warn(f"{self.team_path}: {name} is ignored. Only your own {self.user_path} can set it.")

    def get(self, section: str, key: str, default: Any) -> Any:
        return self.user.get(section, {}).get(key, self.team.get(section, {}).get(key, default))

    def embedding(self) -> Config:
        """The provider, with the options of only those files that chose the same one."""
        provider = os.environ.get("PROJMEM_EMBEDDING_PROVIDER", "").strip().lower()
        provider = provider or self.get("embedding", "provider", "local")
        options: Config = {
            "provider": require_choice("embedding provider", provider, ("local", "openai", "none"))
        }
        for config, unstated in ((self.team, "local"), (self.user, provider)):
            section = config.get("embedding", {})
            if section.get("provider", unstated) == provider:
                options |= section
        if model := os.environ.get("PROJMEM_EMBEDDING_MODEL"):
            options["model"] = model
        return options
