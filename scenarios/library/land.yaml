family: Object interaction
summary: Touch down gently on a named pad or table, and stay.
start: {height: [1.4, 2.6]}
stages:
  - task: land
    kinds: [pad, table]
    distance: [2.6, 7.0]
