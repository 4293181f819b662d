train:
  - "(turn|go|head|bear|swing) {direction} (at|by|close to|when you reach|when you get to) the {target}"
  - "(take|make) a {direction} (turn|) at the {target}"
  - "(go|fly|continue) (to|up to|as far as) the {target} and (turn|go) {direction}"
  - "(reach|approach) the {target} and (take a {direction}|turn to the {direction})"
val:
  - "hang a {direction} at the {target}"
  - "veer {direction} on reaching the {target}"
test:
  - "turn to your {direction} at the {target}"
  - "carry on to the {target} and head {direction}"
  - "branch {direction} just before the {target}"
typed:
  - "{direction} at the {target}{+}"
  - "trun {direction} at {target}{+}"
  - "{direction} turn @ {target}{+}"
  - "at teh {target} go {direction}{+}"
  - "chuck a {direction} at that {target}{+}"
  - "when u get to the {target} turn {direction}{+}"
  - "{target}, take a {direction} there{+}"
  - "goto {target} n turn {direction}{+}"
  - "u want a {direction} at the {target}{+}"
  - "hed {direction} once ur at the {target}{+}"
