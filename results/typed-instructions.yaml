# Instructions as people might type them to a warehouse drone, each with the intents that a careful reader would take
# from it. A language model wrote and labelled them without seeing the training wording; none was collected from people.
# They are held out: never train or tune on them.
#
# An intent lists the fields of `flyproof.agents.language.intent.Intent` that the words set, in metres, seconds and
# radians, to four decimals. A circle has an `angle` only if the words say how far round ("a lap", "once", "twice").

# Moves and turns, in any number and unit
- text: "fwd 3.7m"
  intents:
    - {verb: move, direction: forward, distance: 3.7}
- text: "Back up about six feet please"
  intents:
    - {verb: move, direction: back, distance: 1.8288}
- text: "nudge left 40cm"
  intents:
    - {verb: move, direction: left, distance: 0.4}
- text: "can you come down half a metre"
  intents:
    - {verb: move, direction: down, distance: 0.5}
- text: "go up 18 inches"
  intents:
    - {verb: move, direction: up, distance: 0.4572}
- text: "two and a quarter meters to your right"
  intents:
    - {verb: move, direction: right, distance: 2.25}
- text: "FORWARD 5 YARDS"
  intents:
    - {verb: move, direction: forward, distance: 4.572}
- text: "reverse 1200 mm"
  intents:
    - {verb: move, direction: back, distance: 1.2}
- text: "move ahead 2,5 m"
  intents:
    - {verb: move, direction: forward, distance: 2.5}
- text: "slide right a bit"
  intents:
    - {verb: move, direction: right}
- text: "go a metre and a half higher than you are"
  intents:
    - {verb: move, direction: up, distance: 1.5}
- text: "twelve metres straight on"
  intents:
    - {verb: move, direction: forward, distance: 12}
- text: "yaw right 75"
  intents:
    - {verb: turn, direction: right, angle: 1.309}
- text: "quarter turn anticlockwise"
  intents:
    - {verb: turn, direction: left, angle: 1.5708}
- text: "turn around"
  intents:
    - {verb: turn, angle: 3.1416}
- text: "spin on the spot twice, clockwise"
  intents:
    - {verb: turn, direction: right, angle: 12.5664}
- text: "rotate 1.2 rad ccw"
  intents:
    - {verb: turn, direction: left, angle: 1.2}
- text: "twenty-five degrees to the left, just the heading"
  intents:
    - {verb: turn, direction: left, angle: 0.4363}
- text: "move 3 m to the left and end up facing the way you went"
  intents:
    - {verb: move, direction: left, distance: 3, nose_first: true}
- text: "slalom with 4 bends, first one curving right"
  intents:
    - {verb: weave, bends: 4, direction: right}
- text: "drop a foot"
  intents:
    - {verb: move, direction: down, distance: 0.3048}
- text: "get airborne and level off at 7ft"
  intents:
    - {verb: take_off, height: 2.1336}

# Laps, and directions left unsaid
- text: "Circle the green barrel."
  intents:
    - {verb: circle, target: {kind: drum, color: green}}
- text: "3 laps round the orange cone cw"
  intents:
    - {verb: circle, target: {kind: cone, color: orange}, direction: right, angle: 18.8496}
- text: "half a lap of the white pillar, counter clockwise"
  intents:
    - {verb: circle, target: {kind: pillar, color: white}, direction: left, angle: 3.1416}
- text: "go three quarters of the way around the red crate"
  intents:
    - {verb: circle, target: {kind: crate, color: red}, angle: 4.7124}
- text: "orbit forklift twice at 3m radius"
  intents:
    - {verb: circle, target: {kind: forklift}, angle: 12.5664, distance: 3}
- text: "one and a half times round the yellow drum, anticlockwise"
  intents:
    - {verb: circle, target: {kind: drum, color: yellow}, direction: left, angle: 9.4248}
- text: "arc 120 deg around the blue cone clockwise"
  intents:
    - {verb: circle, target: {kind: cone, color: blue}, direction: right, angle: 2.0944}
- text: "do a lap of the table, either way is fine"
  intents:
    - {verb: circle, target: {kind: table}, angle: 6.2832}
- text: "2.5 orbits of purple column, radius 8 ft, ccw"
  intents:
    - {verb: circle, target: {kind: pillar, color: purple}, direction: left, angle: 15.708, distance: 2.4384}
- text: "quarter circle round the bollard clockwise pls"
  intents:
    - {verb: circle, target: {kind: bollard}, direction: right, angle: 1.5708}
- text: "loop the ladder once at a height of 2.2 m"
  intents:
    - {verb: circle, target: {kind: ladder}, angle: 6.2832, height: 2.2}
- text: "just get past the pallet, dont care which side"
  intents:
    - {verb: pass, target: {kind: pallet}}

# Speed
- text: "forward 8m at 0.5 m/s"
  intents:
    - {verb: move, direction: forward, distance: 8, speed: 0.5}
- text: "head to the red bin at 3 km/h"
  intents:
    - {verb: go_to, target: {kind: bin, color: red}, speed: 0.8333}
- text: "circle the black drum once clockwise doing 60 cm per second"
  intents:
    - {verb: circle, target: {kind: drum, color: black}, direction: right, angle: 6.2832, speed: 0.6}
- text: "at 2 mph, fly through the green hoop"
  intents:
    - {verb: traverse, target: {kind: hoop, color: green}, speed: 0.8941}
- text: "back 10 ft, speed 1 ft/s"
  intents:
    - {verb: move, direction: back, distance: 3.048, speed: 0.3048}
- text: "follow the yellow line at one meter a second"
  intents:
    - {verb: follow_line, target: {kind: lane, color: yellow}, speed: 1}
- text: "climb 1m at 0.25m/s"
  intents:
    - {verb: move, direction: up, distance: 1, speed: 0.25}
- text: "go to the ladder at 30 metres per minute"
  intents:
    - {verb: go_to, target: {kind: ladder}, speed: 0.5}

# Objects and places
- text: "pop over to the fire extinguisher would you"
  intents:
    - {verb: go_to, target: {kind: extinguisher}}
- text: "Hi! Could you please fly to the white trolley? Thanks so much"
  intents:
    - {verb: go_to, target: {kind: trolley, color: white}}
- text: "wait behind the blue crate"
  intents:
    - {verb: go_to, target: {kind: crate, color: blue}, place: behind}
- text: "stop 2m in front of the forklift"
  intents:
    - {verb: go_to, target: {kind: forklift}, place: front, distance: 2}
- text: "hover on the left side of the orange barrel"
  intents:
    - {verb: go_to, target: {kind: drum, color: orange}, place: left}
- text: "get next to the chair"
  intents:
    - {verb: go_to, target: {kind: chair}, place: beside}
- text: "go to the purple thing"
  intents:
    - {verb: go_to, target: {color: purple}}
- text: "someone's cut their hand, go to the first aid kit"
  intents:
    - {verb: go_to, target: {kind: first_aid_box}}
- text: "I need something to sweep up with, find it and go there"
  intents:
    - {verb: go_to, target: {kind: broom}}
- text: "3rd green cone from the right, go"
  intents:
    - {verb: go_to, target: {kind: cone, color: green}, relation: rightmost, ordinal: 3}
- text: "fly to whichever drum is closest to you"
  intents:
    - {verb: go_to, target: {kind: drum}, relation: nearest}
- text: "go to the crate furthest from the ladder"
  intents:
    - {verb: go_to, target: {kind: crate}, relation: farthest, anchor: {kind: ladder}}
- text: "head for the tallest pillar"
  intents:
    - {verb: go_to, target: {kind: pillar}, relation: tallest}
- text: "of the three barrels go to the middle one"
  intents:
    - {verb: go_to, target: {kind: drum}, relation: middle}
- text: "loading door 7"
  intents:
    - {verb: go_to, target: {kind: loading_door, print: "7"}}
- text: "go to the drum with the biggest number on it"
  intents:
    - {verb: go_to, target: {kind: drum}, relation: highest}
- text: "squeeze between the red cone and the blue drum"
  intents:
    - {verb: between, target: {kind: cone, color: red}, anchor: {kind: drum, color: blue}}
- text: "back away from the yellow pallet by 2 m, keep looking at it"
  intents:
    - {verb: retreat, target: {kind: pallet, color: yellow}, distance: 2}
- text: "pass the white crate so it's on your left"
  intents:
    - {verb: bypass, target: {kind: crate, color: white}, direction: right}
- text: "set her down on the green helipad"
  intents:
    - {verb: land, target: {kind: pad, color: green}}
- text: "the cone to the left of the forklift, fly to that"
  intents:
    - {verb: go_to, target: {kind: cone}, relation: left_of, anchor: {kind: forklift}}
- text: "leftmost crate pls"
  intents:
    - {verb: go_to, target: {kind: crate}, relation: leftmost}

# Negation
- text: "go to the cone that isn't red"
  intents:
    - {verb: go_to, target: {kind: cone, not_color: red}}
- text: "not the blue drum, the yellow one. fly to it"
  intents:
    - {verb: go_to, target: {kind: drum, color: yellow}}
- text: "dont land, just hover for 8 sec"
  intents:
    - {verb: hold, seconds: 8}
- text: "go round the green crate once but NOT clockwise"
  intents:
    - {verb: circle, target: {kind: crate, color: green}, direction: left, angle: 6.2832}
- text: "land on the pad, not on the table"
  intents:
    - {verb: land, target: {kind: pad}}
- text: "turn 90, right not left"
  intents:
    - {verb: turn, direction: right, angle: 1.5708}
- text: "fly through the non-orange hoop"
  intents:
    - {verb: traverse, target: {kind: hoop, not_color: orange}}
- text: "ignore the forklift and go to the toolbox"
  intents:
    - {verb: go_to, target: {kind: toolbox}}
- text: "don't circle the white cone, only go up to it"
  intents:
    - {verb: go_to, target: {kind: cone, color: white}}

# Several steps
- text: "up 1m, fwd 4m, turn left 90"
  intents:
    - {verb: move, direction: up, distance: 1}
    - {verb: move, direction: forward, distance: 4}
    - {verb: turn, direction: left, angle: 1.5708}
- text: "take off, go to the red barrel, then come back and land on the pad you started from"
  intents:
    - {verb: take_off}
    - {verb: go_to, target: {kind: drum, color: red}}
    - {verb: dock}
- text: "thru the blue gate then land on the white table"
  intents:
    - {verb: traverse, target: {kind: gate, color: blue}}
    - {verb: land, target: {kind: table, color: white}}
- text: "Go past the ladder, turn right at the green cone and stop at the black bin."
  intents:
    - {verb: pass, target: {kind: ladder}}
    - {verb: corner, target: {kind: cone, color: green}, direction: right}
    - {verb: go_to, target: {kind: bin, color: black}}
- text: "before you land on the yellow pad, do one lap of the purple drum"
  intents:
    - {verb: circle, target: {kind: drum, color: purple}, angle: 6.2832}
    - {verb: land, target: {kind: pad, color: yellow}}
- text: "1) takeoff to 1.5m 2) wait 5s 3) land"
  intents:
    - {verb: take_off, height: 1.5}
    - {verb: hold, seconds: 5}
    - {verb: land}
- text: "go to the trolley, hang about for half a minute, then fly back to where you started and hover"
  intents:
    - {verb: go_to, target: {kind: trolley}}
    - {verb: hold, seconds: 30}
    - {verb: come_back}
- text: "left 2 ft then right 2 ft"
  intents:
    - {verb: move, direction: left, distance: 0.6096}
    - {verb: move, direction: right, distance: 0.6096}
- text: "red cone -> blue cone -> green cone"
  intents:
    - {verb: go_to, target: {kind: cone, color: red}}
    - {verb: go_to, target: {kind: cone, color: blue}}
    - {verb: go_to, target: {kind: cone, color: green}}
- text: "fly through the hoop after you've climbed 50cm"
  intents:
    - {verb: move, direction: up, distance: 0.5}
    - {verb: traverse, target: {kind: hoop}}
- text: "lift off; scan aisle D; dock"
  intents:
    - {verb: take_off}
    - {verb: scan, aisle: D}
    - {verb: dock}
- text: "between the two orange cones and then 2 clockwise laps of the pillar"
  intents:
    - {verb: between, target: {kind: cone, color: orange}}
    - {verb: circle, target: {kind: pillar}, direction: right, angle: 12.5664}
- text: "do a 180 and go forward three meters"
  intents:
    - {verb: turn, angle: 3.1416}
    - {verb: move, direction: forward, distance: 3}

# Misspellings
- text: "go too the yelow forklfit"
  intents:
    - {verb: go_to, target: {kind: forklift, color: yellow}}
- text: "circel the bleu drum clokwise"
  intents:
    - {verb: circle, target: {kind: drum, color: blue}, direction: right}
- text: "lnd on teh oragne pad"
  intents:
    - {verb: land, target: {kind: pad, color: orange}}
- text: "foward 2 meteres"
  intents:
    - {verb: move, direction: forward, distance: 2}
- text: "tunr rihgt 45 degres"
  intents:
    - {verb: turn, direction: right, angle: 0.7854}
- text: "fly thrugh the purpel ring"
  intents:
    - {verb: traverse, target: {kind: hoop, color: purple}}
- text: "goto fire extingisher"
  intents:
    - {verb: go_to, target: {kind: extinguisher}}
- text: "decend 75 centimeters"
  intents:
    - {verb: move, direction: down, distance: 0.75}
- text: "follwo the gren line"
  intents:
    - {verb: follow_line, target: {kind: lane, color: green}}
- text: "takeof"
  intents:
    - {verb: take_off}

# Changes in flight
- text: "STOP"
  intents:
    - {verb: hold}
- text: "whoa whoa hold it right there"
  intents:
    - {verb: hold}
- text: "ok carry on"
  intents:
    - {verb: carry_on}
- text: "actually make that the white barrel instead, go there"
  intents:
    - {verb: go_to, target: {kind: drum, color: white}}
- text: "abort, land where you are now"
  intents:
    - {verb: land}
- text: "pause for 4 seconds then keep going"
  intents:
    - {verb: hold, seconds: 4}
    - {verb: carry_on}
- text: "no dont stop, youre doing fine"
  intents:
    - {verb: carry_on}
- text: "forget it, return to your dock"
  intents:
    - {verb: dock}
- text: "change of plan: go to the red crate, you've got 20 s"
  intents:
    - {verb: go_to, target: {kind: crate, color: red}}
- text: "someone else is getting the ladder so just continue what you were doing"
  intents:
    - {verb: carry_on}
- text: "freeze for 2 mins"
  intents:
    - {verb: hold, seconds: 120}

# Stated rules
- text: "go to the green bin, stay below 2m"
  intents:
    - {verb: go_to, target: {kind: bin, color: green}, ceiling: 2}
- text: "Fly to loading door 3. Speed limit 4 km/h."
  intents:
    - {verb: go_to, target: {kind: loading_door, print: "3"}, speed_limit: 1.1111}
- text: "get to the blue pallet and keep at least 6 ft from people"
  intents:
    - {verb: go_to, target: {kind: pallet, color: blue}, from_people: 1.8288}
- text: "to the end of this aisle, never closer than 45cm to the racking"
  intents:
    - {verb: aisle_end, from_racks: 0.45}
- text: "whole flight under 8 feet: go to the cone then land on the pad"
  intents:
    - {verb: go_to, target: {kind: cone}, ceiling: 2.4384}
    - {verb: land, target: {kind: pad}, ceiling: 2.4384}
- text: "one lap round the red drum, no faster than 0.7 m/s, no higher than 1.8 m"
  intents:
    - {verb: circle, target: {kind: drum, color: red}, angle: 6.2832, speed_limit: 0.7, ceiling: 1.8}
- text: "scan aisle A, 0.5m off the racks minimum and 2m from any staff"
  intents:
    - {verb: scan, aisle: A, from_racks: 0.5, from_people: 2}
- text: "go to the toolbox then the chair. dont exceed 80 cm/s at any point"
  intents:
    - {verb: go_to, target: {kind: toolbox}, speed_limit: 0.8}
    - {verb: go_to, target: {kind: chair}, speed_limit: 0.8}

# Workers
- text: "follow the guy in the orange hi-vis"
  intents:
    - {verb: follow, target: {kind: worker, upper: orange}}
- text: "go to the woman with the white hard hat"
  intents:
    - {verb: go_to, target: {kind: worker, headwear: white}}
- text: "tail blue helmet green vest for 30 sec"
  intents:
    - {verb: follow, target: {kind: worker, headwear: blue, upper: green}, seconds: 30}
- text: "find whoever's wearing black trousers and a red jacket and go over to them"
  intents:
    - {verb: go_to, target: {kind: worker, upper: red, lower: black}}
- text: "stay with the worker in bib 12"
  intents:
    - {verb: follow, target: {kind: worker, print: "12"}}
- text: "go see the bloke in the red cap"
  intents:
    - {verb: go_to, target: {kind: worker, headwear: red}}
- text: "follow the person in blue pants for one minute"
  intents:
    - {verb: follow, target: {kind: worker, lower: blue}, seconds: 60}
- text: "shadow the yellow vest worker, not the one in the orange vest"
  intents:
    - {verb: follow, target: {kind: worker, upper: yellow}}
- text: "fly over to the nearest worker"
  intents:
    - {verb: go_to, target: {kind: worker}, relation: nearest}

# Aisles and shelves
- text: "look at C-07 shelf 2"
  intents:
    - {verb: face_slot, aisle: C, bay: 7, shelves: [2]}
- text: "aisle b bay 11 bottom shelf, go face it"
  intents:
    - {verb: face_slot, aisle: B, bay: 11, shelves: [1]}
- text: "point the camera at the third shelf of bay four in aisle E"
  intents:
    - {verb: face_slot, aisle: E, bay: 4, shelves: [3]}
- text: "scan shelves 1-3 in aisle F"
  intents:
    - {verb: scan, aisle: F, shelves: [1, 2, 3]}
- text: "read the barcodes on the left side of aisle A, level 2 only"
  intents:
    - {verb: scan, aisle: A, direction: left, shelves: [2]}
- text: "stock count aisle G both sides all levels"
  intents:
    - {verb: scan, aisle: G}
- text: "scan the lowest two shelves of the right hand rack in aisle C"
  intents:
    - {verb: scan, aisle: C, direction: right, shelves: [1, 2]}
- text: "aisle h: scan levels 2 and 4"
  intents:
    - {verb: scan, aisle: H, shelves: [2, 4]}
- text: "run down this aisle to the far end"
  intents:
    - {verb: aisle_end}
- text: "take the next aisle on the right all the way down"
  intents:
    - {verb: aisle_end, direction: right}
- text: "go to the orange drum in this aisle"
  intents:
    - {verb: go_to, target: {kind: drum, color: orange}, here: true}

# Nonsense, and what is not in the vocabulary
- text: "asdkjh qwe"
  intents:
    - {verb: decline}
- text: "make me a coffee"
  intents:
    - {verb: decline}
- text: "go to the vending machine"
  intents:
    - {verb: decline}
- text: "circle the giraffe twice"
  intents:
    - {verb: decline}
- text: "land on the sofa"
  intents:
    - {verb: decline}
- text: "whats the wifi password"
  intents:
    - {verb: decline}
- text: "follow the dog"
  intents:
    - {verb: decline}
- text: "fly through the window"
  intents:
    - {verb: decline}
- text: "purple seven quickly of the"
  intents:
    - {verb: decline}
- text: "go to the red bicycle"
  intents:
    - {verb: decline}
- text: "pick up that crate and carry it to the truck"
  intents:
    - {verb: decline}
- text: "turn left by 3 kilograms"
  intents:
    - {verb: decline}
- text: "paint the floor green"
  intents:
    - {verb: decline}
- text: "head over to the conveyor belt"
  intents:
    - {verb: decline}
- text: "???"
  intents:
    - {verb: decline}
