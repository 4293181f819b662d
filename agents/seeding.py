"""The seed that a policy is given."""

import hashlib

from flyproof.scenarios.episode import Episode


def policy_seed(episode: Episode) -> int:
    """From 0 to 2**31 - 1, which every framework takes. Both episodes of an opposite pair get the same.

    The episode's own seed would let a policy generate the episode and read the answer. A hash of that seed alone could
    be undone by trying small numbers, so the start goes in too: to test a guess, a policy must generate that episode,
    and then its first image would have told it as much.
    """
    start = [round(100 * each) for each in episode.start[:3]]  # cm, since another CPU changes the last bits
    text = f"policy/{episode.scenario}/{episode.split}/{episode.seed}/{start}"
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) >> 1
