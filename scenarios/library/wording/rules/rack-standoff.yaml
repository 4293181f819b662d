train: ["(Stay|Keep) at least {value} (from|clear of|away from) the (racks|racking|shelves).", "(Do not|Never) come within {value} of the racks."]
val: ["Your stand-off from the racks is {value}."]
test: ["Leave a gap of {value} or more to the racking.", "The racks must be no nearer than {value}."]
typed: ["min {value_cm} off the racks", "dont get closer then {value_in} to racking", "rack clearence {value_short}+"]
