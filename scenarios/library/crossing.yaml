family: People
summary: Fly into an aisle while a worker or a forklift crosses its mouth.
typed: 0.3
start: {height: [1.2, 1.7]}
stages:
  - task: crossing
    tagged: 0.85
