train: ["(Fly no faster than|Keep below|Do not exceed|Stay under) {value}."]
val: ["The speed limit is {value}."]
test: ["Hold your speed to {value} at most."]
typed: ["max {value_kmh}", "no fastr than {value_cms}"]
