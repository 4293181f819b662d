train: ["Use (at most|no more than) {value}(| of battery).", "(Your|The) (battery|energy) budget is {value}."]
val: ["You may spend {value}."]
test: ["All of it has to be done on {value}.", "Do not draw more than {value} from the battery."]
typed: ["batt budget {value_mwh}", "u only have {value_short}", "max {value_kj} of enrgy"]
