"""How a run's cost grows with its episodes, on Linux: `python tests/runners/batch/scaling.py 1000 10000`.

The agent stops at once, so what is timed is all but the flight: making, judging and writing each episode, and the
summary and report at the end. It prints CPU seconds, which other work on the machine hardly changes.
"""

import resource
import sys
import tempfile
from pathlib import Path

from flyproof.runners.batch.arguments import make_arguments
from flyproof.runners.evaluation import Watcher, run_batch
from flyproof.runners.options import ExecutionOptions

AGENT = f"{Path(__file__).with_name('stand_ins.py')}:Quitter"


def cpu(who):
    usage = resource.getrusage(who)
    return usage.ru_utime + usage.ru_stime


class Scales(Watcher):
    """Weighs the worker after every hundred episodes."""

    def __init__(self):
        self.count, self.megabytes = 0, []

    def advanced(self, result):
        self.count += 1
        if self.count % 100 == 0:
            (worker,) = (pid for file in Path("/proc/self/task").glob("*/children") for pid in file.read_text().split())
            pages = int(Path(f"/proc/{worker}/statm").read_text().split()[1])
            self.megabytes.append(pages * resource.getpagesize() / 1e6)


def measure(episodes):
    before, scales = [cpu(resource.RUSAGE_SELF), cpu(resource.RUSAGE_CHILDREN)], Scales()
    with tempfile.TemporaryDirectory() as folder:
        arguments = make_arguments(agent=AGENT, scenario="vertical", episodes=episodes)
        run = run_batch(AGENT, arguments, ExecutionOptions(Path(folder), workers=1, video="none"), scales)
        parent, worker = cpu(resource.RUSAGE_SELF) - before[0], cpu(resource.RUSAGE_CHILDREN) - before[1]
    print(
        f"{episodes} episodes, {run.summary.errors} errors: worker {worker:.1f} s, parent {parent:.1f} s, "
        f"{1000 * (worker + parent) / episodes:.1f} ms each; worker memory {scales.megabytes[0]:.0f} MB at first, "
        f"{scales.megabytes[-1]:.0f} MB at last, {max(scales.megabytes):.0f} MB at most",
        flush=True,
    )


if __name__ == "__main__":
    for count in sys.argv[1:]:
        measure(int(count))
