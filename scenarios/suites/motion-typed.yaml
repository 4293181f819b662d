summary: The scenes and tasks of motion-1000, worded as people type in a hurry.
entries:
  # Basic motion, 10%
  - {scenario: forward+typed, count: 10, pairs: true}
  - {scenario: translate+typed, count: 10, pairs: true}
  - {scenario: vertical+typed, count: 10, pairs: true}
  - {scenario: rotate+typed, count: 10, pairs: true}
  - {scenario: forward-turn+typed, count: 10, pairs: true}
  # Object interaction, 65%
  - {scenario: navigate+typed, count: 41, pairs: true}
  - {scenario: orbit+typed, count: 41, pairs: true}
  - {scenario: retreat+typed, count: 41, pairs: true}
  - {scenario: bypass+typed, count: 41, pairs: true}
  - {scenario: land+typed, count: 41, pairs: true}
  - {scenario: precise+typed, count: 40, pairs: true}
  - {scenario: shape+typed, count: 40, pairs: true}
  - {scenario: search+typed, count: 40, pairs: true}
  # Spatial navigation, 15%
  - {scenario: between+typed, count: 25, pairs: true}
  - {scenario: traverse+typed, count: 25, pairs: true}
  - {scenario: ground+typed, count: 25, pairs: true}
  # Scene understanding, 10%
  - {scenario: lane+typed, count: 25, pairs: true}
  - {scenario: explore+typed, count: 25, pairs: true}
