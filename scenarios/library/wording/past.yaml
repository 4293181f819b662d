train:
  - "(go|fly|move|head|continue|carry on|proceed) (straight|forward|ahead|) (past|by) the {target}"
  - "(pass|pass by|go beyond) the {target}"
  - "(keep|go) straight (on|ahead) (until you pass|and pass) the {target}"
  - "(start by going|set off|fly out) past the {target}"
val:
  - "cruise past the {target}"
  - "leave the {target} behind you"
test:
  - "make your way past the {target}"
  - "travel on beyond the {target}"
  - "(fly|go) ahead, passing the {target}"
typed:
  - "past the {target}{+}"
  - "go psat {target}{+}"
  - "fly by teh {target}{+}"
  - "pass {target} pls{+}"
  - "keep goin past the {target}{+}"
  - "strait on past {target}{+}"
  - "can u go past that {target}{+}"
  - "ok so get past the {target}{+}"
  - "hed on by the {target}{+}"
  - "need u to pass the {target}{+}"
