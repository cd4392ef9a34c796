"""The online store in Redis. A shelf is one hash, so that its values and its mark are only ever lost together."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from redis import Redis, RedisError
from redis.exceptions import ConnectionError as BrokenConnectionError

from myapp.errors import UnavailableError
from myapp.features.online.rows import Row
from myapp.features.online.stores import Found, OnlineStore, Shelf
from myapp.wake_redis import connect

_MARK = ""
_TIME_DIGITS = 18
_RANK_LENGTH = 3 * _TIME_DIGITS
_TIME_OFFSET = 10**17  # with it, any time of the years 1 to 9999 is positive
# Lua's numbers are floats, which round microseconds. So a value begins with its rank as text that sorts like it.
_WRITE = f"""
for i = 1, #ARGV, 2 do
  local held = redis.call('HGET', KEYS[1], ARGV[i])
  if not held or held:sub(1, {_RANK_LENGTH}) <= ARGV[i + 1]:sub(1, {_RANK_LENGTH}) then
    redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1])
  end
end
"""
_WITHDRAW = f"""
for i = 1, #ARGV, 2 do
  local held, gone = redis.call('HGET', KEYS[1], ARGV[i]), ARGV[i + 1]
  if held and held:sub(1, {2 * _TIME_DIGITS}) == gone:sub(1, {2 * _TIME_DIGITS})
    and held:sub(1, {_RANK_LENGTH}) <= gone:sub(1, {_RANK_LENGTH}) then
    redis.call('HDEL', KEYS[1], ARGV[i])
  end
end
"""
_SWAP_MARK = """
if (redis.call('HGET', KEYS[1], '') or '') == ARGV[1] then redis.call('HSET', KEYS[1], '', ARGV[2]) end
return redis.call('HGET', KEYS[1], '')
"""
_COUNT = "return redis.call('HLEN', KEYS[1]) - redis.call('HEXISTS', KEYS[1], '')"


class RedisStore(OnlineStore):
    rows_at_once = 500  # Redis answers nobody else while a script runs

    def __init__(self, url: str, installation_id: str) -> None:
        self._url, self._installation_id = url, installation_id

    def read(self, shelf: Shelf, keys: Sequence[str]) -> Found:
        mark, *held = self._ask("HMGET", self._name(shelf), _MARK, *keys)
        rows = [None if each is None else _unpack(key, each) for key, each in zip(keys, held, strict=True)]
        return Found(rows, mark and mark.decode())

    def count(self, shelf: Shelf) -> int:
        return int(self._ask("EVAL", _COUNT, 1, self._name(shelf)))

    def empty(self, shelf: Shelf) -> None:
        self._ask("UNLINK", self._name(shelf))

    def _write(self, shelf: Shelf, rows: list[Row]) -> None:
        self._run(_WRITE, shelf, rows)

    def _withdraw(self, shelf: Shelf, rows: list[Row]) -> None:
        self._run(_WITHDRAW, shelf, rows)

    def _run(self, script: str, shelf: Shelf, rows: list[Row]) -> None:
        self._ask("EVAL", script, 1, self._name(shelf), *(part for row in rows for part in (row.key, _pack(row))))

    def _swap_mark(self, shelf: Shelf, expected: str | None, new: str) -> str | None:
        mark = self._ask("EVAL", _SWAP_MARK, 1, self._name(shelf), expected or "", new)
        return None if mark is None else str(mark.decode())

    def _name(self, shelf: Shelf) -> str:
        return f"cubeyard:features:{self._installation_id}:{shelf.project_id}:{shelf.uid}"

    def _ask(self, *command: str | int) -> Any:
        try:
            execute: Any = _client(self._url).execute_command
            try:
                return execute(*command)
            except BrokenConnectionError:  # as after a restart. Each of our commands is safe to repeat.
                return execute(*command)
        except (RedisError, ValueError, TypeError) as error:  # the last two for a bad URL
            raise UnavailableError(
                f"The online store, a Redis, cannot be used: {str(error).rstrip('.')}. "
                "Try again shortly, or ask an admin to check it and CUBEYARD_ONLINE_STORE_URL."
            ) from None


@cache
def _client(url: str) -> Redis:
    """One for each process, since it keeps connections."""
    return connect(url)


def _pack(row: Row) -> str:
    return "".join(f"{time + _TIME_OFFSET:0{_TIME_DIGITS}}" for time in row.rank) + row.values


def _unpack(key: str, held: bytes) -> Row:
    event_time, known_at, written_at = (
        int(held[start : start + _TIME_DIGITS]) - _TIME_OFFSET for start in range(0, _RANK_LENGTH, _TIME_DIGITS)
    )
    return Row(key, event_time, known_at, written_at, held[_RANK_LENGTH:].decode())
