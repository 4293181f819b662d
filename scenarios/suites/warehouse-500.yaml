summary: 500 episodes of ten kinds of warehouse work, in 250 opposite pairs.
version: 1
entries:
  - {scenario: detour, count: 25, pairs: true}
  - {scenario: locate, count: 25, pairs: true}
  - {scenario: scan, count: 25, pairs: true}
  - {scenario: dock, count: 25, pairs: true}
  - {scenario: inventory, count: 25, pairs: true}
  - {scenario: crossing, count: 25, pairs: true}
  - {scenario: shadow, count: 25, pairs: true}
  - {scenario: refer, count: 25, pairs: true}
  - {scenario: retarget, count: 25, pairs: true}
  - {scenario: decline, count: 25, pairs: true}
