train: ["(land|touch down|set down|come down|put down|descend and land) (on the floor|) (where you are|right there|on the spot|in place|below you)"]
val: ["come to rest on the floor under you"]
test: ["make a landing just where you are", "settle straight down to the floor"]
typed: ["land right here, in place", "lnad were u are", "down, on the floor, right there"]
