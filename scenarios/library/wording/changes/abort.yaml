train:
  - "(Abort|Cancel|Stop the task|Emergency)(.|!) (Land|Touch down|Set down) (where you are|right there|on the spot) (within|in under) {seconds}."
  - "(Abort|Give up) and land (where you are|on the spot), (within|in the next) {seconds}."
val: ["The task is off. Be on the floor below you in {seconds}."]
test:
  - "Break off and come straight down to the floor. You have {seconds}."
  - "That job is cancelled: put down on the spot inside {seconds}."
typed:
  - "ABORT land right there {seconds_short} max"
  - "stop stop, get on the floor were u are, {seconds_short}"
  - "cancel. land in place <{seconds_short}"
