"""The samples that DiffWAM learns from: a frame of a flight each, with the teacher's next five seconds."""

from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import numpy as np

from flyproof.agents.diffwam.frames import SIDE, SLOT_TIMES, SLOTS, small_frame
from flyproof.agents.diffwam.sizes import POSE_TIMES
from flyproof.agents.language.intent import Verb
from flyproof.agents.mission.manager import Situation
from flyproof.agents.mission.prompts import PROGRESS_WIDTH, PROMPT_WIDTH
from flyproof.agents.mission.surroundings import BANDS, PAINT_SIDE, SECTORS
from flyproof.agents.mission.tokens import TOKEN_WIDTH, TOKENS
from flyproof.agents.vision.crops import readable
from flyproof.agents.vision.seeing import Vision
from flyproof.agents.weights import load_network
from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.scenario import Scenario, load_scenario, make_pair
from flyproof.scenarios.vehicle import load_vehicle
from flyproof.training.shards import write_shard
from flyproof.training.teaching.flights import Flight, Frame, Pupil
from flyproof.training.teaching.syllabus import ERRANDS, Syllabus
from flyproof.training.teaching.teacher import motion_of
from flyproof.training.vision.truth import Sights

FIRST_SEED = 1_000_000  # past the scenes that vision learned from: on those it is surer than it will be in use
MADE_UP = 3  # stages in a flight of errands
WIDE = 0.08  # the share of scenes flown by AirSim's large vehicle
SITUATION = {
    "prompt": (PROMPT_WIDTH,),
    "progress": (PROGRESS_WIDTH,),
    "landmarks": (TOKENS, TOKEN_WIDTH),
    "scan": (SECTORS, len(BANDS)),
    "paint": (PAINT_SIDE, PAINT_SIDE),
}
LESSON = np.dtype(
    [
        *((name, np.float16, shape) for name, shape in SITUATION.items()),
        ("frame", np.float16, (SIDE, SIDE, 4)),
        ("lens", np.float16, 2),  # the focal length over half the picture's width, and the tilt
        ("motion", np.float16, (len(POSE_TIMES), 5)),
        ("ending", np.bool_, 2),  # done, and declines
        ("pointers", np.int8, 2),
        ("verb", np.uint8),
        ("age", np.uint8),
    ]
)
FILM = np.dtype([*LESSON.descr, ("future", np.float16, (SLOTS, SIDE, SIDE, 4))])


def films_path(path: Path) -> Path:
    return path.with_name(f"films-{path.name}")


def write_lessons(syllabus: Syllabus, pupil: Path | None, first: int, path: Path, number: int) -> None:
    """Both episodes of each scene. `first` counts the scenes of earlier rounds."""
    loaded = {name: load_scenario(name.removesuffix(ERRANDS)) for name in syllabus.scenarios}
    vision, flier, lessons, films = Vision(), _pupil(pupil) if pupil else None, [], []
    for seed, name in enumerate(syllabus.turns, FIRST_SEED + first + number * len(syllabus.turns)):
        rng = np.random.default_rng(seed)
        pair = _pair(loaded[name], seed, rng)
        sights, errands = Sights(pair[0].scene, pair[0].vehicle), MADE_UP * name.endswith(ERRANDS)
        for episode in pair:
            for frame in Flight(episode, sights, vision, syllabus, rng, flier).frames(errands):
                lessons += (rows := _rows(frame))
                if not flier and rng.random() < syllabus.filmed * (3 if frame.age < 2 else 1):
                    films.append((*rows[0], _future(frame, sights)))
    if films:
        write_shard(films_path(path), films, FILM)
    write_shard(path, lessons, LESSON)


def _pair(scenario: Scenario, seed: int, rng: np.random.Generator) -> tuple[Episode, Episode]:
    if rng.random() < WIDE:
        with suppress(InputError):  # it fits few aisles
            return make_pair(scenario, seed, "train", load_vehicle("airsim"))
    return make_pair(scenario, seed, "train")


def _pupil(weights: Path) -> Pupil:
    network = load_network(weights, "rewriter")

    def motion(situation: Situation) -> Floats:
        return network.run("rewrite", **situation.batch())[0][0]

    return motion


def _rows(frame: Frame) -> list[tuple[Any, ...]]:
    """Its own, and then its mirror image's."""
    view, taught, verb = frame.view, frame.lesson, frame.stage.intent.verb
    lens, small = (
        (2 * view.lens.fx / view.lens.width, taught.path.states[0, 4]),
        small_frame(view.frame.rgb, frame.percept.depth),
    )
    motion, ending = motion_of(taught.path), (taught.done, taught.declines)
    rest = get_args(Verb).index(verb), min(frame.age, 255)
    rows = [(*frame.situation, small, lens, motion, ending, frame.pointers, *rest)]
    if frame.mirrored is not None:
        pointers = frame.pointers[::-1] if verb == "between" else frame.pointers
        rows.append((*frame.mirrored, small[:, ::-1], lens, motion * (1, -1, 1, -1, 1), ending, pointers, *rest))
    return rows


def _future(frame: Frame, sights: Sights) -> Floats:
    states, view = frame.lesson.path.at(SLOT_TIMES), frame.view
    states[:, 2] = np.maximum(states[:, 2], frame.lesson.floor)
    fov = float(np.degrees(2 * np.arctan(view.lens.width / 2 / view.lens.fx)))
    later = (
        sights.view(state, view.time + ahead, 2 * SIDE, fov).frame
        for state, ahead in zip(states, SLOT_TIMES, strict=True)
    )
    return np.array([small_frame(each.rgb, readable(each.depth)) for each in later])
