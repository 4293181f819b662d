family: Inventory
summary: Take off, stop at a numbered loading door, and land on the same pad again, among others like it.
typed: 0.3
start: {height: [1.3, 1.7]}
stages:
  - task: takeoff
  - task: door
    distance: [10, 24]
  - task: dock
    other_pads: 2
disturbance: {odometry_drift: 0.01}
