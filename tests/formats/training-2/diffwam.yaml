format: 2
scenarios: {forward: 5, translate: 5, vertical: 5, rotate: 5, forward-turn: 5, shape: 8, retreat: 8, explore: 8, between: 8,
  lane: 10, route: 10, navigate: 12, orbit: 12, land: 12, bypass: 12, ground: 12, traverse: 17, precise: 17, search: 17, mission: 17}
shards: 48
widths: {word: 96, stem: 48, grid: 64, tokens: 128, text: 96, blocks: 3}
world_steps: 9500
reader_steps: 1500
reconstructor_steps: 2000
self_play_steps: 200
readout_steps: 3500
variant_steps: 500
ship: s1
