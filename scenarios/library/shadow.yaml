family: People
summary: Follow a worker who crosses paths with a look-alike and turns out of sight.
typed: 0.3
start: {height: [1.5, 2.1]}
stages:
  - task: shadow
    tagged: 1.0
