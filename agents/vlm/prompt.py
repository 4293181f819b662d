"""The file that says how the model is asked, and the messages that it makes."""

import base64
import io
import math
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal, NamedTuple, Self

from PIL import Image
from pydantic import ConfigDict, Field, PositiveFloat, model_validator

from flyproof.agents.agent import MAX_SIDE
from flyproof.core.errors import unknown_name
from flyproof.core.settings import Settings, load_yaml
from flyproof.envs.observation import Observation

SLOTS = ("instruction", "time", "forward", "left", "up", "heading", "tilt", "state", "width", "height", "fov")
OWN_FIELDS = ("model", "messages", "stream")  # of a request
JPEG_QUALITY = 90

Side = Annotated[int, Field(ge=16, le=MAX_SIDE)]


class Message(NamedTuple):
    """One turn of a chat."""

    role: str
    text: str
    image: bytes = b""  # JPEG

    def encode(self) -> dict[str, Any]:
        """As the API takes it."""
        if not self.image:
            return {"role": self.role, "content": self.text}
        url = f"data:image/jpeg;base64,{base64.b64encode(self.image).decode()}"
        parts = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": self.text}]
        return {"role": self.role, "content": parts}


class Prompt(Settings):
    """assets/prompts/point.yaml describes each key, and gives whichever the user's file leaves out."""

    model_config = ConfigDict(serialize_by_alias=True)

    image_size: tuple[Side, Side]
    history: int = Field(ge=0, le=100)
    history_images: int = Field(ge=0, le=100)
    system: str  # empty for a model that takes no system message
    user: str
    again: str
    point_scale: PositiveFloat | Literal["pixels"]
    point_order: Literal["xy", "yx"]
    constrained: bool = Field(alias="schema")
    request: dict[str, Any]
    max_step: float = Field(ge=0.1, le=10)
    speed: float = Field(ge=0.2, le=5)
    turn_deg: float = Field(ge=1, le=180)

    @model_validator(mode="before")
    @classmethod
    def _over_the_shipped(cls, given: Any) -> Any:
        return shipped_keys() | given if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        for name, slots in (("system", SLOTS), ("user", SLOTS), ("again", ("fault",))):
            template = Template(getattr(self, name))
            if not template.is_valid():
                raise ValueError(f"{name} has a $ that begins no name: write $$ for a dollar sign")
            if unknown := next((each for each in template.get_identifiers() if each not in slots), None):
                raise unknown_name(f"$name in {name}", unknown, slots)
        if "instruction" not in Template(self.system + "\n" + self.user).get_identifiers():
            raise ValueError("neither system nor user holds $instruction, so the model would not know its task")
        if self.history_images > self.history:
            raise ValueError("history_images cannot be more than history")
        if own := next((name for name in OWN_FIELDS if name in self.request), None):
            raise ValueError(f"request cannot set {own}")
        return self

    def messages(self, observation: Observation, earlier: Sequence[tuple[Message, Message]]) -> list[Message]:
        """The chat that ends in this observation's question. `earlier` is each question so far, with its reply."""
        slots = _slots(observation)
        chat = [Message("system", Template(self.system).substitute(slots).strip())] if self.system.strip() else []
        for age in range(min(self.history, len(earlier)), 0, -1):
            question, reply = earlier[-age]
            chat += [question if age <= self.history_images else question._replace(image=b""), reply]
        return [*chat, Message("user", Template(self.user).substitute(slots).strip(), _jpeg(observation))]

    def complaint(self, fault: str) -> Message:
        """What follows a reply that could not be read."""
        return Message("user", Template(self.again).substitute(fault=fault).strip())


class _Keys(Settings):
    model_config = ConfigDict(extra="allow")


def shipped_keys() -> dict[str, Any]:
    return load_yaml(Path(str(files("flyproof.assets") / "prompts" / "point.yaml")), _Keys).model_dump()


def load_prompt(path: Path | None) -> Prompt:
    """None gives the shipped one."""
    return load_yaml(path, Prompt) if path else Prompt.model_validate({})


def _slots(observation: Observation) -> dict[str, object]:
    odometry, lens = observation.odometry, observation.intrinsics
    assert lens is not None
    return {
        "instruction": observation.instruction,
        "time": round(observation.time),
        **{name: f"{metres:z.1f}" for name, metres in zip(("forward", "left", "up"), odometry.position, strict=True)},
        "heading": round(math.degrees(odometry.yaw)),
        "tilt": round(math.degrees(odometry.tilt)),
        "state": "standing on a surface" if observation.landed else "in the air",
        "width": lens.width,
        "height": lens.height,
        "fov": round(math.degrees(2 * math.atan(lens.width / 2 / lens.fx))),
    }


def _jpeg(observation: Observation) -> bytes:
    assert observation.image is not None
    content = io.BytesIO()
    Image.fromarray(observation.image).save(content, "JPEG", quality=JPEG_QUALITY)
    return content.getvalue()
