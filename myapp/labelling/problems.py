"""Collects what an operation could not take, so that nothing is dropped in silence."""

from typing import Any

from cubeyard.wording import harmless, shortened

MOST_NAMED = 1000


class Problems:
    def __init__(self) -> None:
        self.named: list[dict[str, str]] = []
        self.count = 0

    def add(self, place: str, message: str) -> None:
        self.count += 1
        if len(self.named) < MOST_NAMED:
            self.named.append({"place": harmless(shortened(place, 800)), "message": harmless(shortened(message, 800))})

    def sentences(self, most: int) -> list[str]:
        more = [f"And {self.count - most:,} more."] if self.count > most else []
        return [f"{each['place']}: {each['message']}" for each in self.named[:most]] + more

    def as_result(self) -> dict[str, Any]:
        return {"problem_count": self.count, "problems": self.named}
