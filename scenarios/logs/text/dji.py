"""What a DJI aircraft's log, as Airdata exports it, says of its time on the ground."""

import numpy as np

from flyproof.scenarios.logs.log import Signal, Track

STAYS = 1.0  # s for which a vehicle whose motors have stopped is taken to stay, since its log ends there


def with_landing(track: Track) -> Track:
    """The height is exactly zero until take-off, and is set to zero again in the row in which the motors stop.

    That last change is the barometer's drift being dropped, and not a fall.
    """
    height = -track.position[:, 2]
    flying = np.flatnonzero(np.isfinite(height) & (height != 0))
    if not len(flying) or height[-1] != 0 or flying[-1] != len(height) - 2:
        return track
    track = track.rows(np.append(np.arange(len(height)), -1))
    track.time[-1] += STAYS
    track.position[-2:, 2] = track.position[-3, 2]
    rows = np.arange(len(track.time))
    track.landed = Signal.of(track.time, (rows < flying[0]) | (rows > flying[-1]))
    track.notes.append(f"the log ends as the motors stop, so the vehicle is taken to stay there for {STAYS:g} s more")
    return track
