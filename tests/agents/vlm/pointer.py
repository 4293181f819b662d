"""A stand-in model that knows the truth and points perfectly. What it fails is the agent's fault, and not a model's.

python -m tests.agents.vlm.pointer 100     # that many `test` episodes of each scenario
"""

import math
import sys
from collections import Counter
from contextlib import closing

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.agents.registry import load_agent
from flyproof.envs.backend import mounted_pose
from flyproof.envs.backends import make_backend
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.scenario import load_scenario, make_episode
from tests.agents.vlm.standin import StandIn, question, say

SCENARIOS = ("navigate", "land", "traverse")


class Pointer:
    """It does as the shipped prompt says, and has only the agent's actions. It steers round nothing."""

    def __init__(self, backend):
        self.backend, self.episode = backend, None

    def __call__(self, request):
        episode, check = self.episode, self.episode.task.stages[0]
        here = self.backend.state().position
        tilt = math.radians(int(question(request).split("camera looks ")[1].split()[0]))
        if episode.scenario == "land":
            if "standing on a surface" in question(request):
                return say("stop")
            return self._at("land", np.array(check.center), 0.0, tilt)
        if episode.scenario == "traverse":
            if (here - check.center) @ check.normal > 0.5:
                return say("stop")
            return self._at("fly", np.array(check.center), 1.0, tilt)
        thing = episode.scene.objects[episode.target]
        if math.dist(here[:2], thing.position[:2]) < thing.radius + 1.3:
            return say("stop")
        return self._at("fly", np.array([*thing.position[:2], min(thing.height, here[2])]), -thing.radius - 1.0, tilt)

    def _at(self, action, place, beyond, tilt):
        state, lens = self.backend.state(), self.episode.vehicle.camera
        camera = mounted_pose(lens, state.position, state.quaternion, tilt)
        ahead, left, up = Rotation.from_quat(camera.quaternion).inv().apply(place - camera.position)
        half = math.tan(math.radians(lens.fov_deg) / 2) * max(ahead, 1e-6)
        x, y = round(500 - 500 * left / half), round(500 - 500 * up / (half * 384 / 512))
        if y > 1000 and tilt > -1 and action == "land":
            return say("look_down")
        if 0 <= x <= 1000 and 0 <= y <= 1000:
            return say(action, (x, y), round(math.hypot(ahead, left, up) + beyond, 1))
        if beyond > 0 and math.hypot(ahead, left, up) < 1:  # it is in the opening
            return say("forward")
        return say("turn_left" if left > 0 else "turn_right") if 0 <= y <= 1000 or ahead < 0 else say("back")


def verdicts(scenario, seeds, split):
    """Each flown by the real agent, over HTTP."""
    with closing(make_backend("bullet")) as backend, closing(StandIn(pointer := Pointer(backend))) as server:
        for seed in seeds:
            episode = pointer.episode = make_episode(load_scenario(scenario), seed, split)
            flight = rollout(episode, load_agent(server.url), backend).flight
            server.requests.clear()
            yield judge(flight, episode.task, episode.scene, episode.vehicle)


if __name__ == "__main__":
    for name in SCENARIOS:
        flown = verdicts(name, range(int(sys.argv[1])), sys.argv[2] if sys.argv[2:] else "test")
        print(name, dict(Counter("passed" if each.passed else each.cause.key for each in flown)), flush=True)
