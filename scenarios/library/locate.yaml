family: Among the racks
summary: Find a slot that is out of view, by the aisles' signs and the bays' labels.
typed: 0.3
start: {height: [1.2, 2.2]}
stages:
  - task: locate
