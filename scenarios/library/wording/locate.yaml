train:
  - "(go|fly|move|head|navigate) to {bay}, {shelf}, and (stop facing|face|look at) (it|that slot)"
  - "(find|locate) {bay} and (stop|hover|wait) facing its {shelf_bare}"
  - "(inspect|check|look at|face) {shelf} (of|in|at) {bay} from close by"
  - "(show me|get a close look at|point the camera at) {shelf} (of|in) {bay}(, from right in front of it|, up close)"
  - "(stop|hover|park) in front of {bay}, facing {shelf}"
  - "(The|Your) slot is {bay}, {shelf}. (Go|Fly) there and face it."
val:
  - "pull up at {bay} and look straight at {shelf}"
  - "line up with {shelf} of {bay}, facing it"
test:
  - "make your way to {bay} and hold there, looking at {shelf}"
  - "position yourself opposite {shelf} of {bay}, nose towards it"
  - "track down {bay}, then take a close look at {shelf}"
  - "Something is wrong on {shelf} of {bay}. Go and look at it from close by."
typed:
  - "go look at {code} shelf {level}"
  - "{code} lvl {level}, face it"
  - "need eyes on {code}, shlef {level}, up close"
  - "goto {code} level {level} + point cam at it"
  - "chek slot {code} shelf {level} close up"
  - "whats on shelf {level} in {code}? go look"
  - "park facing {code} / shelf {level}"
  - "loc {code} tier {level} - get there n look at it"
