# For an orbit whose file sets degrees, radius or height. The words that state each are added at the end.
train:
  - "(circle|orbit|loop around|circle around) the {target} {direction}"
  - "(fly|go|move|travel) (around|round) the {target} {direction}"
  - "(fly|go|move|circle|orbit) {direction} (around|round|about) the {target}"
  - "(go to|fly to|approach|find) the {target} and (circle|orbit|fly around|go around) it {direction}"
  - "(circle|orbit|fly around) the {target}, (going|moving|flying) {direction}"
val:
  - "(revolve|wheel) {direction} around the {target}"
test:
  - "(make|work) your way {direction} (around|round) the {target}"
  - "(locate|fly up to) the {target}, then (circle|orbit) it {direction}"
