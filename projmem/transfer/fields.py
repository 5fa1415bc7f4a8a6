"""Another tool's record, read leniently: keys in any case, nulls as absent, and named errors for the rest."""

import unicodedata
from collections.abc import Iterator
from typing import Any

from projmem.model.errors import InvalidInputError
from projmem.model.payload import listed
from projmem.model.record import EMPTY
from projmem.transfer.own_output import without_own_output
from projmem.transfer.spellings import stored_time

_TRUE = ("true", "yes", "on", "1")


def own_words(text: str) -> str:
    """Without our own output, and with accents in one form, so that equal text gives equal memories."""
    return unicodedata.normalize("NFC", without_own_output(text))


def _as_text(key: str, value: Any) -> str:
    if isinstance(value, dict | list):
        raise InvalidInputError(f"{key}: must be text.", "Correct it.")
    return "" if value is None else own_words(str(value)).strip()


class Fields:
    def __init__(self, entry: Any) -> None:
        if not isinstance(entry, dict):
            raise InvalidInputError("It is not a JSON object.", "Write each entry as an object.")
        self._values = {key.strip().lower(): value for key, value in entry.items()}

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def get(self, *keys: str) -> Any:
        """The first of these keys that has a value."""
        return next((self._values[key] for key in keys if self._values.get(key) not in EMPTY), None)

    def text(self, *keys: str) -> str:
        return _as_text(keys[0], self.get(*keys))

    def word(self, *keys: str) -> str:
        """A name from a fixed set, in lower case. Anything but text reads as none."""
        value = self.get(*keys)
        return (
            unicodedata.normalize("NFKC", value).strip().rstrip(".").lower() if isinstance(value, str) else ""
        )

    def texts(self, *keys: str) -> list[str]:
        return [text for item in listed(self.get(*keys)) if (text := _as_text(keys[0], item))]

    def words(self, *keys: str) -> list[str]:
        """A list, or one text with commas."""
        texts = self.text(*keys).split(",") if isinstance(self.get(*keys), str) else self.texts(*keys)
        return [text.strip() for text in texts if text.strip()]

    def flag(self, key: str) -> bool:
        return str(self.get(key)).strip().lower() in _TRUE

    def nested(self, key: str) -> "Fields":
        value = self.get(key)
        return Fields(value if isinstance(value, dict) else {})

    def time(self, *keys: str, utc: bool = False) -> str | None:
        text = self.text(*keys)
        try:
            return stored_time(text, utc=utc) if text else None
        except InvalidInputError as error:
            raise InvalidInputError(f"{keys[0]}: {error.message}", error.hint, code=error.code) from None

    def importance(self) -> int | None:
        text = self.text("importance")
        try:
            return max(1, min(10, int(float(text.replace(",", ".")) + 0.5))) if text else None
        except (ValueError, OverflowError):
            raise InvalidInputError("importance: must be a number from 1 to 10.", "Correct it.") from None
