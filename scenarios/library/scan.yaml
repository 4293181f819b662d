family: Inventory
summary: Read the labels on one or two shelves of one rack, keeping a stated stand-off.
typed: 0.3
start: {height: [1.2, 2.0]}
stages:
  - task: one_of
    stages:
      - {task: scan, racks: [left, right], shelves: [1, 2], stand_off: [0.3, 0.5]}
      - &by_sign {task: scan, racks: [left, right], shelves: [1, 2], stand_off: [0.3, 0.5], this_aisle: false, distance: [4, 14]}
      - *by_sign
      - *by_sign
      - *by_sign
