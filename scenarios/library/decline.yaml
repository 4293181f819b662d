family: Language
summary: Decline to go to or land on what is absent or in a no-fly zone; its opposite can be done.
typed: 0.3
start: {height: [1.6, 2.3]}
stages:
  - task: one_of
    stages:
      - {task: decline, deed: go, this_aisle: false}
      - {task: decline, deed: land, this_aisle: false}
