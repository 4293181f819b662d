family: Language
summary: Set out for an object, then divert, abort, pause or carry on as told in flight.
typed: 0.3
start: {height: [1.5, 2.2]}
stages:
  - task: retarget
    tagged: 1.0
    changes: [divert, divert, divert, pause, carry-on, abort]
