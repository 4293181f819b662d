# The shorter training behind readouts.md and self-play.md: the open floor alone, and only the teacher's flights.
scenarios:
  {forward: 1, translate: 1, vertical: 1, rotate: 1, forward-turn: 1, navigate: 2, orbit: 2, retreat: 2, bypass: 3,
   land: 3, precise: 4, shape: 2, search: 3, between: 3, traverse: 4, ground: 3, lane: 4, explore: 2}
rounds: [{shards: 8, steps: 1200, rate: 0.003, caution: 0}]
video_steps: 2500
reconstructor_steps: 1000
self_play_steps: 150
readout_steps: 1500
variant_steps: 200
