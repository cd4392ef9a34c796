"""Turns tokens into text as they come: never half a character, and never the start of a stop string."""

from collections.abc import Callable, Sequence

_INCOMPLETE = "\ufffd"


class Detokenizer:
    """A token's text depends on its neighbours, so each is decoded after the ones that came out last."""

    def __init__(self, decode: Callable[[list[int]], str], before: Sequence[int] = ()) -> None:
        self._decode = decode
        tails = (list(before[-count:]) for count in range(4, 9))
        self._shown = next((tail for tail in tails if _INCOMPLETE not in decode(tail)), [])
        self._held: list[int] = []

    def add(self, token: int) -> str:
        self._held.append(token)
        if not (text := self.rest()) or text.endswith(_INCOMPLETE):
            return ""
        self._shown, self._held = self._held, []
        return text

    def rest(self) -> str:
        return self._decode(self._shown + self._held)[len(self._decode(self._shown)) :]


class Stops:
    def __init__(self, stops: Sequence[str]) -> None:
        self._stops = [stop for stop in stops if stop]
        self._held = ""
        self.is_reached = False

    def let_through(self, text: str, *, is_last: bool = False) -> str:
        text = self._held + text
        if places := [place for stop in self._stops if (place := text.find(stop)) >= 0]:
            self.is_reached, self._held = True, ""
            return text[: min(places)]
        doubtful = (at for at in range(len(text)) if any(stop.startswith(text[at:]) for stop in self._stops))
        end = len(text) if is_last else next(doubtful, len(text))
        self._held = text[end:]
        return text[:end]
