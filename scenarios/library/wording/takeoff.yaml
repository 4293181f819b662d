train:
  - "(take off|lift off|launch|get airborne|get into the air|leave the ground|get off the ground|start flying|go up into the air|rise into the air)(| now| first| from there)"
  - "(start|spin up) (the|your) (motors|rotors) and (take off|lift off)"
val: ["become airborne", "climb away from where you stand"]
test: ["get yourself in the air", "launch the drone", "make a take-off", "get flying"]
typed: ["takeoff", "t/o", "take of", "liftoff", "up u go", "lanuch"]
