# Words that all scenarios share. Each type of stage has its own templates in the file of its name.
frames:
  train:
    - "{task}(.|)"
    - "{task}."
    - "{task}(.|!|)"
    - "{task}."
    - "please {task}(.|)"
    - "{task}, (please|thanks)."
    - "(can|could|will) you (please|) {task}?"
    - "(now|next,|okay,|drone,|go ahead and|just) {task}."
    - "I (want|need|would like) you to {task}."
    - "(your (task|job|goal) is to|you (should|need to|must)|the drone should) {task}."
  val:
    - "{task}(.|)"
    - "{task}."
    - "please {task}."
    - "(kindly|time to) {task}."
  test:
    - "{task}(.|)"
    - "{task}."
    - "please {task}."
    - "(would you {task}?|{task}, thank you.|your mission is to {task}.)"
joins:
  train: [", then", "and then", ", and then", ". Then", ". Next,", ". After that,", "; then", ", and after that", ". Once that is done,"]
  val: [", then", ". Afterwards,", ", and next"]
  test: [", then", ". When you have done that,", "; after that,"]
typed_joins: [", then", then, ". then", "& then", ", thn", ". after that"]
synonyms:
  clockwise: clockwise
  counterclockwise: counterclockwise|counterclockwise|anticlockwise|counter-clockwise|anti-clockwise
  purple: purple|purple|violet
  forward: forward|forward|forwards|ahead|straight ahead
  back: backwards|backwards|backward|straight back
  up: up|up|upwards|higher
  down: down|down|downwards|lower
  go forward: advance|go forward|move ahead
  go back: reverse|back up|move backwards
  go left: strafe left|slide left|sidestep left
  go right: strafe right|slide right|sidestep right
  go up: climb|ascend|rise
  go down: descend|sink|drop
  away from: away from|away from|back from|further from
  closer to: closer to|closer to|nearer to|towards
  left of: to the left of|on the left of|on the left side of
  right of: to the right of|on the right of|on the right side of
  front of: in front of|in front of|on the near side of
  behind of: behind|behind|on the far side of
  an S: an S|an S shape|an S-curve|an S-shaped path
  left aisle: the next aisle to the left|the aisle to the left of the one ahead|the next aisle on your left
  middle aisle: this aisle|the aisle straight ahead|the aisle in front of you
  right aisle: the next aisle to the right|the aisle to the right of the one ahead|the next aisle on your right
# For a template with no marks, and for --instruction. A stage heeds only the demands that it can judge.
demands:
  stop: >-
    (?<!not )(?<!n't )(?<!without )(?<!never )(stop|stopping|halt|hover|wait|park|pull up|end up|flight ends|and hold|hold position|stay there|position yourself)
  front: in front of(?! you)
  beside: next to|beside|alongside
  behind: behind
  view: in (view|sight|the picture)|look at|inspect
  facing: facing (it|them)|(keep|still) facing|watch(ing)?|look(ing)? at|in (view|sight|the picture)|inspect|film|(eyes|camera|nose) on
  heading: >-
    without (turning|rotating|yawing)(?! a?round)|(don't|do not) turn(?! a?round)|(keep|keeping|hold) your heading|heading unchanged|no yaw|sideways|lateral(ly)?|strafe|sidestep|facing (ahead|forward|the same way)
  unturned: (without turning|(don't|do not) turn) a?round
  level: level|at (this|the same) (height|altitude)|your (height|altitude)|straight line
  spot: in place|on the spot|where you are|without moving|stay put|your position
  square: (move|fly|go|shift|travel) (over |off )?to (the|your)
  nose: nose first|(facing|looking) where you
  short: a little|a bit|a few|a short
  forward: forwards?|ahead|in front of you
  curve: curve|curving|bending
  middle: middle|centre|center|squarely
  low: low|not over
