# Each says to stop: the doors stand in a row, and flying along it would be at them all.
train:
  - "(go|fly|head|travel|navigate) to {target} and (stop|hover|wait|halt) (there|by it|for a moment|briefly)"
  - "(stop|hover|halt|pause) (at|by|in front of) {target}"
  - "find {target} and (stop|hover) (there|in front of it)"
val: ["pull up at {target}", "make a stop at {target}"]
test: ["make your way to {target} and come to a halt", "call at {target} and hold still there a moment", "come to a standstill by {target}"]
typed: ["goto {thing} + stop", "stop at {thing}", "fly 2 {thing} n hover a sec", "hed to {thing}, halt there"]
