# Copy to .github/workflows/ in your policy's repository, and set AGENT, SUITE and BASELINE.
# Four machines each fly a quarter of the suite; a last job joins them and holds the result against the baseline.
name: Flight gate
on: pull_request
permissions:
  contents: read

env:
  AGENT: my_policy:MyAgent
  SUITE: motion-1000
  BASELINE: baselines/motion-1000.json

jobs:
  fly:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: {python-version: "3.11", cache: pip}
      - name: Install
        # requirements.txt pins Flyproof, because a baseline belongs to its versions of the scenarios and checks.
        run: pip install -r requirements.txt
      - name: Fly
        env:
          SHARD: ${{ matrix.shard }}
        run: flyproof run --agent "$AGENT" --suite "$SUITE" --shard "$SHARD/4" --out "shard-$SHARD"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}
          retention-days: 1

  gate:
    needs: fly
    # GitHub counts a skipped job as passing, so this one must run, and fail, when a shard is missing.
    if: ${{ always() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: {python-version: "3.11", cache: pip}
      - name: Install
        run: pip install -r requirements.txt
      - uses: actions/download-artifact@v8
        with: {pattern: "shard-*", path: shards}
      - name: Merge
        run: flyproof merge shards/* --out gate/run
      - name: Compare
        # Only a pass exits with 0.
        run: |
          status=0
          flyproof compare "$BASELINE" gate/run --markdown gate/gate.md --junit gate/gate.xml --html gate/gate.html || status=$?
          cat gate/gate.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: {name: flight-gate, path: gate}
