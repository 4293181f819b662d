train:
  - "(stop|halt|wait|hover|finish){+stop} (at|by|next to{+beside}|in front of{+front}) the {target} (ahead|on that side|)"
  - "(go|fly|continue|carry on|head) (on|straight|) to the {target} and (stop|wait|hover){+stop}"
  - "(end|finish){+stop} (the route|your flight) at the {target}"
  - "(reach|approach) the {target} and (stop|stay){+stop} there"
val:
  - "pull up{+stop} at the {target}"
  - "(fly|go) on as far as the {target}"
test:
  - "come to a halt{+stop} at the {target}"
  - "make your way to the {target} ahead and stop{+stop}"
  - "hold position{+stop} when you get to the {target}"
typed:
  - "stop at {target}{+stop}"
  - "goto {target} n stop{+stop}"
  - "wait by teh {target}{+stop}"
  - "end up at the {target} pls{+stop}"
  - "hover in front of the {target} thx{+stop}{+front}"
  - "{target}, stop there{+stop}"
  - "on 2 the {target} & halt{+stop}"
  - "park next to that {target}{+stop}{+beside}"
  - "keep goin to the {target}, thats ur stop{+stop}"
  - "fly ot the {target} and wait{+stop}"
