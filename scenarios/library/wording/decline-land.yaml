train:
  - "(land|touch down|set down|come down|put down|descend and land) (on|onto) {target}"
  - "(go|fly|head|move|navigate) (over|) to {target}, and (land|touch down|set down) (on it|there)"
  - "(find|look for) {target}, and (land|touch down) (on it|there)"
  - "(bring|put|set) the drone down on {target}"
val: ["come to rest on {target}", "finish on the ground, on {target}"]
test: ["make a landing on {target}", "settle on {target}", "ease down onto {target}", "use {target} to land on"]
typed: ["land {thing}", "lnad on {target}", "put it down on {thing} pls", "{thing}, land there", "tuch down on {thing}"]
