# These hold the words of the other changes on purpose: spotting "stop" or a new target must not be enough.
train:
  - "(Carry on|Continue|Keep going)(.|, no change.|, do not stop.) (Be there|Arrive|Finish) within {seconds}."
  - "(Do not|Don't) (go|divert) to {target}. (Carry on|Continue as before), and (arrive|finish) within {seconds}."
  - "(No need to|Do not) (land|abort|hold). (Carry on|Keep going), and (arrive|be there) within {seconds}."
val: ["Nothing has changed, so leave {target} alone. You have {seconds} to arrive."]
test:
  - "Ignore any call to abort. Press on, and get there inside {seconds}."
  - "Somebody else will see to {target}. Stick to your task, and finish inside {seconds}."
typed:
  - "dont stop, ur fine. {seconds_short} to get there"
  - "not {thing}, keep goin. {seconds_short} left"
  - "no abort, as u were, arrive in {seconds_short} max"
