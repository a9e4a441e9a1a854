"""One request from a browser: who sent it, and its arguments, checked as they are read."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from predictor import Predictor
from predictor.errors import NextwordError
from predictor.web.models import Models
from predictor.web.visitor import Visitor

Option = TypeVar("Option")


@dataclass(frozen=True)
class Request:
    arguments: Mapping[str, object]
    models: Models
    visitor: Visitor

    def text(self, name: str, limit: int) -> str:
        value = self.arguments.get(name)
        if not isinstance(value, str):
            raise NextwordError(f'"{name}" must be text.')
        if len(value) > limit:
            raise NextwordError(f'"{name}" is too long: the limit is {limit:,} characters.')
        return value

    def choice(self, name: str, options: Collection[Option]) -> Option:
        value = self.arguments.get(name)
        for option in options:
            if option == value:
                return option
        raise NextwordError(f'"{name}" must be one of: {", ".join(map(str, options))}.')

    def integer(self, name: str, low: int, high: int) -> int:
        value = self.arguments.get(name)
        if type(value) is not int or not low <= value <= high:
            raise NextwordError(f'"{name}" must be a whole number from {low} to {high}.')
        return value

    def flag(self, name: str) -> bool:
        """False when it is left out."""
        value = self.arguments.get(name, False)
        if not isinstance(value, bool):
            raise NextwordError(f'"{name}" must be true or false.')
        return value

    def folder(self) -> Path:
        """The folder of the model that the visitor picked."""
        return self.models.entries[self.choice("model", self.models.entries)].folder

    async def model(self) -> Predictor:
        """The shared predictor of the model that the visitor picked."""
        return await self.models.get(self.choice("model", self.models.entries))


# Each call is a task on the event loop, so work over about 3 ms belongs on a thread. The result
# goes out as JSON, and a NextwordError as a message for the visitor.
Handler = Callable[[Request], Awaitable[object]]
