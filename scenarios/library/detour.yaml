family: Among the racks
summary: Go to an object with something across the aisle, often thin or overhead.
typed: 0.3
start: {height: [1.5, 2.2]}
stages:
  - task: detour
    tagged: 1.0
