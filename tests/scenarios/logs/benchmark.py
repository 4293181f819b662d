"""CPU time and peak memory of `flyproof score` on long logs: python tests/scenarios/logs/benchmark.py [FORMAT...]"""

import subprocess
import sys
import tempfile
from pathlib import Path

import writers

TASK = "stages: [{check: orbit, center: [2, 0], radius: 2, direction: counterclockwise}]"
RATE = 10  # Hz
FILLER = 10  # so 10 kB a second of topics that are not needed
SCORE = """
import resource, sys
from flyproof.cli.main import main
try:
    main(sys.argv[1:])
except SystemExit as stop:
    peak = next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM"))
    print(stop.code, sum(resource.getrusage(resource.RUSAGE_SELF)[:2]), peak)
"""


def measure(write, seconds, filler):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log = write(folder, writers.mission(RATE, laps=(seconds - 13) / 14, filler=filler))
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        (folder / "task.yaml").write_text(TASK)
        command = [sys.executable, "-c", SCORE, "score", str(log), "--task", str(folder / "task.yaml")]
        code, cpu, peak = subprocess.run(command, capture_output=True, text=True).stdout.split()[-3:]
    assert code in "01"
    return f"{size / 1e6:.0f} MB: {float(cpu):.1f} s, {int(peak) / 1e3:.0f} MB"


if __name__ == "__main__":
    print("| Format | 27 s | 6 minutes | One hour | One hour, other topics ten times as large |\n|---|---|---|---|---|")
    for write in (write for write in writers.BINARY if write.__name__ in (sys.argv[1:] or writers.WRITERS)):
        sizes = ((27, FILLER), (360, FILLER), (3600, FILLER), (3600, 10 * FILLER))
        print("|", " | ".join([write.__name__, *(measure(write, *size) for size in sizes)]), "|", flush=True)
