#!/usr/bin/env bash
# Fly a suite as a Slurm array, then merge the shards and gate them. Run it on the login node, with Flyproof's
# virtual environment active and OUT on a disk that the nodes share:
#
#   bash slurm.sh my_policy:MyAgent motion-1000 baselines/motion-1000.json runs/checkpoint-42
#
# After a time-out or a lost node, run the same line again: each shard flies only what it lacks.
# If your policy needs torch and the nodes have no GPU, install its CPU build first:
#
#   pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
set -euo pipefail
export AGENT=$1 SUITE=$2 BASELINE=$3 OUT=$4 SHARDS=${SHARDS:-16}
mkdir -p "$OUT"

# With `exec`, Slurm's SIGTERM reaches Flyproof itself, which leaves a partial summary.
array=$(sbatch --parsable --array="1-$SHARDS" --cpus-per-task=8 --mem-per-cpu=2G --time=02:00:00 --requeue \
  --output="$OUT/shard-%a.log" <<'JOB'
#!/usr/bin/env bash
exec flyproof run --agent "$AGENT" --suite "$SUITE" --workers "$SLURM_CPUS_PER_TASK" \
  --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" --out "$OUT/shards/$SLURM_ARRAY_TASK_ID"
JOB
)

# afterany: if a shard failed, this job still runs, and its log says which.
sbatch --dependency="afterany:${array%%;*}" --time=00:30:00 --output="$OUT/gate.log" <<'JOB'
#!/usr/bin/env bash
set -e
flyproof merge "$OUT"/shards/* --out "$OUT/run"
flyproof compare "$BASELINE" "$OUT/run" --markdown "$OUT/gate.md" --html "$OUT/gate.html"
JOB
