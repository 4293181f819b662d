train:
  - "(circle|orbit|fly round|fly around|go round) {target} {direction} for {laps}, at {speed} and (a radius of {radius}|{radius} from its centre)"
  - "(fly|do|make|complete) {laps} {direction} (round|around) {target}, (at a radius of {radius}|{radius} from its centre), at {speed}"
  - "at {speed}, (circle|orbit) {target} {direction} for {laps} (at a radius of {radius}|on a circle of radius {radius})"
  - "(circle|orbit|fly round) {target} for {laps}, {direction}, (staying|keeping) {radius} from its centre and (flying|moving) at {speed}"
  - "(staying|keeping) {radius} from the centre of {target}, (fly|do|make|complete) {laps} {direction} at {speed}"
  - "(circle|orbit|go round) {target} {direction} at {speed} for {laps}, (with|using) a radius of {radius}"
val:
  - "loop {direction} about {target} for {laps}, radius {radius}, speed {speed}"
test:
  - "wheel {direction} round {target} for {laps}, holding {speed} and a radius of {radius}"
  - "take {target} as your centre and fly {laps} {direction} at {speed}, {radius} out from its middle"
  - "describe {laps} about {target}, {direction}, with a radius of {radius} and a speed of {speed}"
typed:
  - "orbit {thing} {turn} {laps_deg} r={radius_cm} v={speed_cms}"
  - "cirlce {target} {turn}, {laps_short}, radius {radius_ft}, {speed_kmh}"
  - "{laps_short} {turn} round {thing}, {radius_cm} from center, {speed_short}"
  - "go arround {target} {turn} {laps_deg} at {speed_kmh}, rad {radius_short}"
  - "{thing}: {turn} orbit x {laps_short}, r {radius_ft}, spd {speed_cms}"
