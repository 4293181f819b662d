train: ["(Stay|Keep) at least {value} (from|clear of|away from) (people and forklifts|workers and forklifts).", "(Do not|Never) come within {value} of a (person|worker) or a forklift."]
val: ["Your stand-off from people and forklifts is {value}."]
test: ["Give people and forklifts a berth of {value}.", "Nobody, on foot or driving, may be nearer to you than {value}."]
typed: ["keep {value_cm} from ppl + forklifts", "{value_ft} min from anyone incl forklifts", "dont get within {value_short} of poeple or trucks"]
