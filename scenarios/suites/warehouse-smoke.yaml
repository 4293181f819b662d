summary: One opposite pair of each kind of warehouse work, to see that a policy runs at all.
entries:
  - {scenario: detour, count: 1, pairs: true}
  - {scenario: locate, count: 1, pairs: true}
  - {scenario: scan, count: 1, pairs: true}
  - {scenario: dock, count: 1, pairs: true}
  - {scenario: inventory, count: 1, pairs: true}
  - {scenario: crossing, count: 1, pairs: true}
  - {scenario: shadow, count: 1, pairs: true}
  - {scenario: refer, count: 1, pairs: true}
  - {scenario: retarget, count: 1, pairs: true}
  - {scenario: decline, count: 1, pairs: true}
