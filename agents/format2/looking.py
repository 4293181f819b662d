"""One image, seen with one stage's words."""

from typing import NamedTuple

from flyproof.agents.format2.stored import Array, StoredNetwork
from flyproof.core.frames import Floats

ENCODER = "perception.encoder"
FORMAT_1_COLUMNS = 26  # of the situation
FORMAT_1_BLOCKS = 3


class Seen(NamedTuple):
    """Each part has a batch axis of one."""

    text: Array
    situation: Array
    thumbnail: Array  # the image at a quarter of its size
    context: Array  # tokens of the prompt, the target and the image
    estimate: Array  # where the target is and where the stage ends
    digest: Array  # what a policy without a world model keeps of the image


def look(network: StoredNetwork, image: Array | None, text: Array, situation: Floats) -> Seen:
    assert image is not None
    told = {"text": text, "situation": situation[None, : FORMAT_1_COLUMNS if network.first_format else None]}
    prompt, grid, tokens, thumbnail = network.run("encoder-stem", ENCODER, image=image[None], **told)
    for block in range(network.metadata["widths"].get("blocks", FORMAT_1_BLOCKS)):
        (tokens,) = network.run("encoder-block", f"{ENCODER}.frame_blocks.{block}", tokens=tokens)
    found = network.run("encoder-heads", ENCODER, prompt=prompt, grid=grid, tokens=tokens, **told)
    return Seen(text, told["situation"], thumbnail, *found)
