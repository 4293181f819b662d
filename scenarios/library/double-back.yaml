family: Routes
summary: Go to a far object, then back to a near one, which has left the view by then.
start: {height: [1.4, 2.4]}
stages:
  - {task: navigate, distance: [7.5, 9.5], within: 1.3}
  - {task: navigate, distance: [3.2, 4.8], within: 1.3}
