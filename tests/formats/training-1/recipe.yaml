format: 1
scenarios: {orbit: 1}
shards: 1
widths: {word: 96, stem: 4, grid: 4, tokens: 32, text: 32}
world_steps: 2
readout_steps: 2
