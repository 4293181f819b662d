train: ["(Finish|Be done) (within|in under) {value}.", "You have {value}(| for all of it)."]
val: ["The deadline is {value} from now."]
test: ["It must all be over inside {value}.", "Take no longer than {value}."]
typed: ["{value_short} max", "be dun in {value_short}"]
