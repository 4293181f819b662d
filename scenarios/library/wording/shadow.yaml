train:
  - "(follow|track|trail|tail|shadow|escort|accompany) {target} (wherever they go|through the warehouse|among the racks|on their round|)"
  - "(stay|keep up|go along) with {target} (as they move|as they walk|wherever they turn|)"
  - "(find|pick out|lock on to) {target} and (follow|track|stay with) them"
  - "(go|fly) after {target} and (do not lose|stay with) them"
  - "(Wherever|Where) {target} goes, follow."
val:
  - "stick with {target}"
  - "Your job is to keep following {target}."
test:
  - "(spot|locate) {target}, then follow them"
  - "keep pace with {target}"
  - "don't let {target} get away from you"
  - "keep {target} company down the aisles"
typed:
  - "folow {thing}"
  - "tail {thing}, dont lose em"
  - "stay on {target}"
  - "{thing} <- follow"
  - "go were {target} goes"
  - "shadow {thing} pls"
