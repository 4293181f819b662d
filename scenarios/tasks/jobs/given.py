"""A task file as a stage: any checks, in a site's own frame, such as those that were written to score a log."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, ValidationInfo, model_validator

from flyproof.core.settings import load_yaml
from flyproof.scenarios.task import Task
from flyproof.scenarios.tasks.generator import TaskGenerator
from flyproof.scenarios.tasks.jobs.job import Job


def _read_task(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str | Path):
        return value
    return load_yaml((info.context or {}).get("folder", Path()) / value, Task)


class GivenJob(Job):
    """Its words are plain text: its own `instruction`, or else the file's. It has no opposite."""

    task: Literal["given"] = "given"
    file: Annotated[Task, BeforeValidator(_read_task)]  # beside the scenario's; its contents count in the fingerprint
    instruction: str | None = None

    ONLY_LAST: ClassVar = True

    @classmethod
    def usual_wording(cls, given: Mapping[str, Any]) -> list[str]:
        return ["unused"]

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if self.wording.train != ("unused",):
            raise ValueError("given takes an instruction, not wording")
        if not self.words.strip():
            raise ValueError("give an instruction, here or in the task file")
        return self

    @property
    def words(self) -> str:
        return self.instruction or self.file.instruction or ""

    def cannot_follow(self, previous: TaskGenerator) -> str | None:
        return "its file holds the whole task"
