family: Inventory
summary: Take off, find an aisle, scan both its racks and dock, within a stated battery budget.
typed: 0.3
start: {height: [1.3, 1.7]}
stages:
  - task: takeoff
  - task: scan
    this_aisle: false
    distance: [4, 14]
    shelves: [1, 1, 2]
  - task: dock
    other_pads: 1
battery: [1.7, 1.9]
disturbance: {odometry_drift: 0.01}
