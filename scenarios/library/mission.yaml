family: Routes
summary: Two tasks in order, on objects that are all in the start view.
start: {height: [1.4, 2.6]}
stages:
  - task: one_of
    stages:
      - {task: bypass, distance: [3.0, 5.5]}
      - {task: traverse, distance: [3.5, 5.5]}
      - {task: navigate, distance: [3.5, 5.5], within: 1.3}  # near enough that flying by is not going to it
      - {task: orbit, distance: [3.2, 5.5]}
  - task: one_of
    stages:
      - {task: land, distance: [5.5, 9.0]}
      - {task: navigate, distance: [6.5, 9.5]}
      - {task: orbit, distance: [6.5, 9.5]}
