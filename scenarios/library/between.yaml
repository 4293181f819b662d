family: Spatial navigation
summary: Pass between a named pair of objects, no higher than their tops.
start: {height: [0.8, 2.0]}
stages:
  - task: between
    kinds: [cone, drum, pillar, crate]
    distance: [4.0, 8.0]
