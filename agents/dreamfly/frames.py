"""What DreamFly is told of one frame. Nothing here remembers another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.language.intent import Intent
from flyproof.agents.mission.landmarks import placed
from flyproof.agents.mission.prompts import PROMPT_WIDTH, Origin, prompt_of
from flyproof.agents.mission.tokens import TOKEN_WIDTH, tokens_of
from flyproof.agents.vision.percept import Percept
from flyproof.core.frames import turned
from flyproof.envs.observation import Observation, Odometry

MOST_STAGES = 3
THINGS = 5  # that are kept for each stage
EGO_MOTION_WIDTH = 7
FROM_HOME = 26  # the one column of a token that rests on odometry


class Glance(NamedTuple):
    """The last stage always takes the last place, so that going to a thing is learned once."""

    prompts: NDArray[np.float32]  # (MOST_STAGES, PROMPT_WIDTH); zeros for a place with no stage
    things: NDArray[np.float32]  # (MOST_STAGES, THINGS, TOKEN_WIDTH)
    ego_motion: NDArray[np.float32]  # (EGO_MOTION_WIDTH,)


def glance_of(intents: Sequence[Intent], observation: Observation, percept: Percept, before: Odometry) -> Glance:
    """`before` is the odometry of the frame before."""
    now = observation.odometry
    seen, here = placed(percept.things, now, observation.time), Origin(now, observation.time)
    seen["closest"] = 0.0
    prompts = np.zeros((MOST_STAGES, PROMPT_WIDTH), np.float32)
    things = np.zeros((MOST_STAGES, THINGS, TOKEN_WIDTH), np.float32)
    for place, intent in enumerate(intents, MOST_STAGES - len(intents)):
        prompts[place], things[place] = prompt_of(intent), tokens_of(seen, intent, here, observation)[0][:THINGS]
    things[..., FROM_HOME] = 0.0
    # The motion between the two frames, in short moves; the half turns made since the start; and the camera's tilt.
    shift, turn = turned(now.position - before.position, -before.yaw), now.yaw - before.yaw
    motion = [*(4 * shift), 4 * turn, now.yaw / np.pi, abs(now.yaw) / np.pi, 2 * now.tilt]
    return Glance(prompts, things, np.array(motion, np.float32))
