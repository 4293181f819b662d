family: Inventory
summary: Read the labels on one or two shelves of one rack, keeping a stated stand-off.
typed: 0.3
start: {height: [1.2, 2.0]}
stages:
  - task: scan
    this_aisle: false
    distance: [4, 14]
    racks: [left, right]
    shelves: [1, 2]
    stand_off: [0.3, 0.5]
