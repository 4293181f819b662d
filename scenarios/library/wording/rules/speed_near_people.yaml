train: ["Within {distance} of (people|a person|anyone), (fly no faster than|keep below|slow to) {value}.", "(Do not exceed|Stay under) {value} within {distance} of (people|a worker)."]
val: ["The speed limit is {value} when somebody is within {distance}."]
test: ["If anyone is nearer than {distance}, hold your speed to {value} at most."]
typed: ["max {value_kmh} within {distance_ft} of ppl", "slow to {value_cms} if somone is closer than {distance_short}"]
