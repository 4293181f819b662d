# The shorter training behind the ablations in dreamfly.md.
scenarios: {route: 30, double-back: 20, orbit: 24, navigate: 8, traverse: 12, land: 8, mission: 8}
rounds: [{shards: 7, steps: 800, rate: 0.003}, {shards: 4, steps: 1200}]
