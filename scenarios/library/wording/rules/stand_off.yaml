train: ["(Stay|Keep) at least {value} (from|clear of|away from) {things}.", "(Do not|Never) come within {value} of {things}."]
val: ["Your stand-off from {things} is {value}."]
test: ["Leave a gap of {value} or more to {things}.", "Give {things} a berth of {value}."]
typed: ["min {value_cm} off {things}", "dont get closer then {value_in} to {things}", "clearence {value_short}+ from {things}"]
