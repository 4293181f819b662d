train:
  - "(Stop|Halt|Hold) within {reaction}, (wait|hover|stay there) for {seconds}, (then|and then) (carry on|continue|go on)."
  - "(Come to a stop|Be still) within {reaction}. (After|When you have waited) {seconds}, (carry on|continue|resume)."
val: ["Pull up inside {reaction} and stand by for {seconds} before you go on."]
test:
  - "You have {reaction} to freeze. Keep still for {seconds}, and then finish the job."
  - "Brake to a standstill inside {reaction}, let {seconds} go by, and pick up where you left off."
typed:
  - "hold! stop in {reaction_short}, wait {seconds_short} then cont"
  - "pause {seconds_short} - be stopped within {reaction_short} - then carry on"
  - "stop within {reaction_short}, sit {seconds_short}, resume"
