train: ["(Stay|Keep|Fly) (below|under) {value}.", "(Do not|Never) (climb|go|fly) (above|higher than) {value}."]
val: ["Your ceiling is {value}."]
test: ["The height limit is {value}.", "Keep your altitude to {value} at most."]
typed: ["max alt {value_cm}", "stay undr {value_ft}", "no higher then {value_short}"]
