"""The studies of how the reference policies read and see."""

import math
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
from running import MOTION, RESULTS, fly, table, yaml_file

from flyproof.agents.language.intent import Intent, Referent
from flyproof.agents.language.reader import Reader
from flyproof.agents.registry import load_agent
from flyproof.agents.vision.percept import KIND, PRINTED, TRAIT_COLUMNS
from flyproof.agents.vision.seeing import Vision
from flyproof.cli.bench.camera import TinyCamera
from flyproof.cli.bench.pyflyt_flight import add_parts
from flyproof.core import yaml_text
from flyproof.core.frames import Pose
from flyproof.envs.backend import BackendOptions, Frame, mounted_pose
from flyproof.envs.backends.bullet.backend import BulletBackend
from flyproof.envs.backends.bullet.engine import pybullet
from flyproof.runners.records.rates import Rate, scene_of
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.scenario import load_scenario, make_episode, make_pair
from flyproof.scenarios.scene import Parts, Scene
from flyproof.scenarios.sensors import Camera
from flyproof.scenarios.suite import load_suite
from flyproof.scenarios.vehicle import Vehicle
from flyproof.training.language.scoring import agrees, score_suite
from flyproof.training.vision.truth import Sights

PAIRS = 5  # of each type
NEAR = 8.0  # m


def instructions() -> str:
    reader, rows = Reader(), []
    for suite in ("motion-1000", "motion-typed", "routes", "warefly", "warehouse-500"):
        right = [score.right for score in score_suite(reader, suite)]
        rows.append([f"`{suite}`", Rate.of(right, [at // 2 for at in range(len(right))])])
    cases = yaml_text.construct(yaml_text.compose((RESULTS / "typed-instructions.yaml").read_text("utf-8")))
    right = [
        agrees(*(list(map(_one_lap, each)) for each in (reader.read(case["text"]), map(_intent, case["intents"]))))
        for case in cases
    ]
    rows.append(["`typed-instructions.yaml`", Rate.of(right, range(len(right)))])
    return table("Instructions of `test` whose every intent is read right.", ["Instructions", "Read right"], rows)


def _intent(fields: dict[str, Any]) -> Intent:
    things = {name: Referent(**fields[name]) for name in ("target", "anchor") if name in fields}
    return Intent(**{**fields, **things, "shelves": tuple(fields.get("shelves", ()))})


def _one_lap(intent: Intent) -> Intent:
    return replace(intent, angle=intent.angle or math.tau) if intent.verb == "circle" else intent


def vision() -> str:
    eyes, rows = Vision(), []
    for suite, seeds in (("motion-1000", 5), ("warehouse-500", 10)):
        found = defaultdict(list)
        for scenario in (load_scenario(entry.scenario) for entry in load_suite(suite).entries):
            for episode in (make_episode(scenario, seed) for seed in range(seeds)):
                for name, value in _sightings(eyes, episode):
                    found[name].append((value, scene_of(episode)))
        rates = [
            Rate.of(*zip(*found[name], strict=True)) if found[name] else "" for name in ("found", "right", "print")
        ]
        errors = (f"{np.median([value for value, _ in found[name]]):.2f}" for name in ("sensed", "estimated"))
        rows.append([f"`{suite}`", *rates, *errors])
    note = (
        f"Nameable things and signs within {NEAR:g} m, in eight images along each reference flight of `test`. A thing "
        "is found if one is placed within 0.6 m of it. The other columns are of those found. Errors are medians."
    )
    return table(
        note, ["Scenes", "Found", "Kind and colours right", "Print right", "Error (m)", "With no depth (m)"], rows
    )


def _sightings(eyes: Vision, episode: Episode) -> Any:
    sights, flight = Sights(episode.scene, episode.vehicle), episode.reference.rollout(episode.start, 0, Progress(), 60)
    for at in np.linspace(0, len(flight.time) - 1, 8).astype(int):
        view = sights.view(np.array([*flight.position[at], flight.yaw[at], flight.tilt[at]]), flight.time[at], 256, 90)
        sensed, estimated = (
            eyes.look(view.frame.rgb, depth, view.lens, flight.tilt[at]).things for depth in (view.frame.depth, None)
        )
        shown = sights.shown(view)
        for classes, top in zip(
            sights.classes[shown.sights], (shown.tops - view.position) @ view.rotation, strict=True
        ):
            if np.linalg.norm(top) > NEAR:
                continue
            away = np.linalg.norm(sensed.tops - top, axis=1)
            yield "found", (is_found := bool(away.min(initial=9) < 0.6))
            if is_found:
                read = [sensed.classes[away.argmin(), columns].argmax() for columns in (KIND, *TRAIT_COLUMNS, PRINTED)]
                yield from (("right", read[:-1] == list(classes[:-1])), ("sensed", away.min()))
                yield "estimated", np.linalg.norm(estimated.tops[away.argmin()] - top)
                yield from [("print", bool(read[-1] == classes[-1]))] * bool(classes[-1])


class ColoredTinyCamera(TinyCamera):
    """The benchmark's draws every part white, which no policy could tell apart by colour."""

    def __init__(self, parts: Parts) -> None:
        super().__init__()
        for color in np.unique(parts["color"], axis=0):
            first = pybullet.getNumBodies(physicsClientId=self._client)
            add_parts(pybullet, self._client, parts[(parts["color"] == color).all(axis=1)])
            for body in range(first, pybullet.getNumBodies(physicsClientId=self._client)):
                pybullet.changeVisualShape(body, -1, rgbaColor=[*color, 1], physicsClientId=self._client)


class TinyRendered(BulletBackend):
    """Its pictures and depths are TinyRenderer's: flat colours, with no textures, shadows or people."""

    _tiny: TinyCamera | None = None

    def reset(self, scene: Scene, vehicle: Vehicle, start: Pose, payload: float) -> None:
        super().reset(scene, vehicle, start, payload)
        if self._tiny:
            self._tiny.close()
        self._tiny = ColoredTinyCamera(scene.parts)

    def look(self, camera: Camera, tilt: float, width: int, height: int) -> Frame:
        assert self._tiny is not None
        state = self.state()
        return self._tiny.frame(mounted_pose(camera, state.position, state.quaternion, tilt), width, camera.fov_deg)


def robustness() -> str:
    conditions: dict[str, dict[str, Any]] = {
        "None": {},
        **{f"A {fov}° lens": {"vehicle": yaml_file(f"lens-{fov}", camera={"fov_deg": fov})} for fov in (69, 110)},
        "`light=0.3`": {"disturb": {"light": 0.3}},
        "`camera_noise=0.05`": {"disturb": {"camera_noise": 0.05}},
        "The `airsim` vehicle, with `response_lag=0.4`": {"vehicle": "airsim", "disturb": {"response_lag": 0.4}},
    }
    rows = [
        [label, fly(f"robustness-{number}", "diffwam", **MOTION, episodes=PAIRS, **options).summary.success]
        for number, (label, options) in enumerate(conditions.items())
    ]
    scenarios = [load_scenario(entry.scenario) for entry in load_suite("motion-1000").entries]
    episodes, agent = (
        [one for each in scenarios for seed in range(PAIRS) for one in make_pair(each, seed)],
        load_agent("diffwam"),
    )
    with closing(TinyRendered(BackendOptions(backend="bullet"), 0)) as backend:
        passed = [
            judge(rollout(one, agent, backend).flight, one.task, one.scene, one.vehicle).passed for one in episodes
        ]
    rows.append(["Images and depth from PyBullet's TinyRenderer", Rate.of(passed, map(scene_of, episodes))])
    return table("`diffwam` on five pairs of each type in `motion-1000`, `test`.", ["Change", "Success"], rows)
