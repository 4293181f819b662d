# Model-written instructions for choosing between readers. They were written before the grammar, and are never trained on.
# Each gives its stages, parted by ";": a verb, then fields. `degrees` and `laps` give the angle.
# Moves
go forward 3.5 m: move direction=forward distance=3.5
Move ahead by six feet please: move direction=forward distance=1.829
back up 40cm: move direction=back distance=0.4
fwd 2m: move direction=forward distance=2
can u scoot over to the left like two and a half metres: move direction=left distance=2.5
"3,5 m to the right": move direction=right distance=3.5
gain a metre of altitude: move direction=up distance=1
lose half a meter of height: move direction=down distance=0.5
come down a couple of feet: move direction=down distance=0.61
up 1: move direction=up distance=1
I need you 2 yards further forward: move direction=forward distance=1.829
go straight for 10 meters at 3.6 km/h: move direction=forward distance=10 speed=1
nudge right 20 inches: move direction=right distance=0.508
"don't turn, just go up": move direction=up
go foward 4 meteres: move direction=forward distance=4
drop by 75 centimetres and stay there: move direction=down distance=0.75
climb to 3 m: move direction=up height=3
get down to an altitude of one metre: move direction=down height=1
"move left 2m, sorry, I meant right": move direction=right distance=2
"go forward 5 m, actually make that 3": move direction=forward distance=3
reverse one and a half meters without turning: move direction=back distance=1.5
go up a bit: move direction=up distance=1
creep forward slowly for 2 metres: move direction=forward distance=2 speed=0.6
head off to the right and look where you're going: move direction=right nose_first
turn left and go straight: move direction=left nose_first
move 2 m forward and 1 m to the left: move direction=forward distance=2; move direction=left distance=1
go diagonally forward and right 2 m: move direction=forward distance=1.414; move direction=right distance=1.414
up and to the left: move direction=up; move direction=left
MOVE BACKWARDS 2 METERS!!!: move direction=back distance=2
hey buddy could you rise 1.2m for me thx: move direction=up distance=1.2
# Turns
turn left: turn direction=left
turn around: turn degrees=180
do a 180: turn degrees=180
spin 360 to the right: turn direction=right degrees=360
rotate 45deg ccw: turn direction=left degrees=45
give me a quarter turn clockwise: turn direction=right degrees=90
yaw right ninety degrees: turn direction=right degrees=90
turn one hundred and twenty degrees to your left: turn direction=left degrees=120
spin round twice: turn degrees=720
trun rihgt 30: turn direction=right degrees=30
look behind you: turn degrees=180
"stay where you are and rotate 60° anti-clockwise": turn direction=left degrees=60
"turn 90 degrees, not left but right": turn direction=right degrees=90
make three quarters of a turn to the left: turn direction=left degrees=270
face the red drum: turn kind=drum color=red
# Weaving
fly an s shape starting left: weave direction=left bends=2
zigzag forward with 4 bends, right first: weave direction=right bends=4
do a slalom: weave
"snake ahead in an S, curve to the right then to the left": weave direction=right bends=2
s-curve pls, left 1st: weave direction=left bends=2
# Holding, going on, giving up
Stay where you are: hold
don't move: hold
hold on: hold
STOP: hold
freeze!: hold
hover for 5s: hold seconds=5
just hang there for half a minute: hold seconds=30
wait ten seconds and then keep going: hold seconds=10; carry_on
"pause 4.5 sec (stop within 2s) then resume": hold seconds=4.5; carry_on
carry on: carry_on
"ok, as you were": carry_on
"ignore that, keep doing what you were doing": carry_on
"dont stop, you have 20 secs left": carry_on
"no, don't go to the blue crate, stick with the original plan": carry_on
abort: land
abort abort land now: land
"battery's dying, put it down right here within 15 s": land
land: land
"no wait, the green one instead": go_to color=green
"scratch that, go to drum 4, 30s max": go_to kind=drum print=4
change of plans - head for the yellow cone: go_to kind=cone color=yellow
# Taking off and coming home
take off: take_off
takeoff to 1.5m: take_off height=1.5
get up in the air: take_off
come back: come_back
return to where you started and hover: come_back
go home and land: dock
rtb and dock: dock
"land back on your own pad, same heading as you took off": dock
# Going to things
go to the red drum: go_to kind=drum color=red
fly 2 the blue barrel: go_to kind=drum color=blue
red cone: go_to kind=cone color=red
the red thing: go_to color=red
head on over to that yellow forklift: go_to kind=forklift color=yellow
goto green crate: go_to kind=crate color=green
go to teh purpel piller: go_to kind=pillar color=purple
I'd like a closer look at the white table: go_to kind=table color=white
could you make your way to the navy garbage can: go_to kind=bin color=blue
park yourself next to the orange ladder: go_to kind=ladder color=orange place=beside
stop 2 m in front of the black crate: go_to kind=crate color=black place=front distance=2
get behind the green drum: go_to kind=drum color=green place=behind
hover on the left side of the right-hand cone: go_to kind=cone relation=rightmost place=left
wait to the right of the blue crate on the left: go_to kind=crate color=blue relation=leftmost place=right
"go to the drum, not the red one, the blue": go_to kind=drum color=blue
go to the drum that isn't red: go_to kind=drum not_color=red
any cone but the orange one: go_to kind=cone not_color=orange
"ignore the crate and go to the cone": go_to kind=cone
"don't go to the red drum, go to the green one": go_to kind=drum color=green
go to the nearest bin: go_to kind=bin relation=nearest
fly to whichever crate is furthest away: go_to kind=crate relation=farthest
go to the cone closest to the forklift: go_to kind=cone relation=nearest anchor=forklift
the drum next to the yellow ladder: go_to kind=drum relation=nearest anchor=ladder anchor_color=yellow
go to the crate left of the forklift: go_to kind=crate relation=left_of anchor=forklift
find the bin behind the table: go_to kind=bin relation=behind anchor=table
go to the barrel farthest from barrel 7: go_to kind=drum relation=farthest anchor=drum anchor_print=7
second drum from the left: go_to kind=drum relation=leftmost ordinal=2
go 2 the 3rd red cone frm right: go_to kind=cone color=red relation=rightmost ordinal=3
go to the middle crate: go_to kind=crate relation=middle
fly to the biggest drum: go_to kind=drum relation=tallest
go to the bin with the lowest number on it: go_to kind=bin relation=lowest
"go to crate #6": go_to kind=crate print=6
fly to the drum that says 2: go_to kind=drum print=2
go to door 3: go_to kind=loading_door print=3
head to the green exit door: go_to kind=door color=green
go to the blue drum in aisle c: go_to kind=drum color=blue aisle=C
red bin in this aisle: go_to kind=bin color=red here
get to the crate marked 5 on the other side of the fence: go_to kind=crate print=5
go to aisle B: go_to kind=aisle_sign print=B
"there's a fire! find something to put it out": go_to kind=extinguisher
"I cut my finger, where can I get a plaster?": go_to kind=first_aid_box
find me somewhere to sit: go_to kind=chair
where do I throw this wrapper away: go_to kind=bin
i need a wrench: go_to kind=toolbox
find something for cleaning the floor: go_to kind=broom
look for something that would help me reach the top shelf: go_to kind=ladder
locate the thing for moving boxes around: go_to kind=trolley
find the guy in the yellow hard hat and blue jeans: go_to kind=worker headwear=yellow lower=blue
"go to the woman w/ red vest, white helmet": go_to kind=worker upper=red headwear=white
# Circling
circle the blue drum: circle kind=drum color=blue
go to the drum and circle it: circle kind=drum
orbit the red cone clockwise twice: circle kind=cone color=red direction=right laps=2
do half a lap round the pillar: circle kind=pillar laps=0.5
"1.4 turns ccw around crate 3, radius 1.8m, 0.65 m/s": circle kind=crate print=3 direction=left laps=1.4 distance=1.8 speed=0.65
"orbit tallest drum 504 deg cw r=6 ft at 2.7 km/h": circle kind=drum relation=tallest direction=right degrees=504 distance=1.829 speed=0.75
fly a lap and a half around the green crate: circle kind=crate color=green laps=1.5
circel the yelow cone anticlockwise: circle kind=cone color=yellow direction=left
go all the way round the white drum keeping it on your right: circle kind=drum color=white direction=right
loop around the forklift three times at a height of 2 m: circle kind=forklift laps=3 height=2
fly a 4 m wide circle around the table: circle kind=table distance=2
# Passing, backing off, going through
back away from the pallet: retreat kind=pallet direction=back
"you're too close to the red crate, give it some room": retreat kind=crate color=red direction=back
back off 2 m from the blue drum: retreat kind=drum color=blue direction=back distance=2
edge a little closer to the green cone: retreat kind=cone color=green direction=forward
pass the pillar on the left: bypass kind=pillar direction=left
go around the right side of the orange drum: bypass kind=drum color=orange direction=right
fly by the cone so that it stays on your left: bypass kind=cone direction=right
go past the forklift: pass kind=forklift
hang a left at the red drum: corner kind=drum color=red direction=left
when you get to the cone turn right: corner kind=cone direction=right
fly thru the red hoop: traverse kind=hoop color=red
shoot through that blue ring: traverse kind=hoop color=blue
take the yellow gate: traverse kind=gate color=yellow
squeeze between the two green cones: between kind=cone color=green
go between the red drum and the blue crate: between kind=drum color=red anchor=crate anchor_color=blue
go btwn the purple columns: between kind=pillar color=purple
# Landing
land on the green pad: land kind=pad color=green
put her down on the blue table: land kind=table color=blue
go to the red helipad and land: land kind=pad color=red
touchdown on yellow pad in aisle F: land kind=pad color=yellow aisle=F
land next to the blue drum: go_to kind=drum color=blue place=beside; land
"not the table, land on the pad": land kind=pad
# Lines, aisles, people
follow the yellow line: follow_line kind=lane color=yellow
stick to the blue tape till it runs out: follow_line kind=lane color=blue
go to the end of this aisle: aisle_end
fly all the way down the aisle on the left: aisle_end direction=left
next aisle over to the right, go to the end: aisle_end direction=right
fly down aisle D: aisle_end aisle=D
follow the worker in the orange vest: follow kind=worker upper=orange
tail the man with the green cap and black pants for 30 seconds: follow kind=worker headwear=green lower=black seconds=30
stay on the person wearing number 7: follow kind=worker print=7
"follow blue shirt, red helmet guy": follow kind=worker upper=blue headwear=red
dont lose the lady in the purple jacket: follow kind=worker upper=purple
follow the forklift at a distance of 3 m: follow kind=forklift distance=3
# Slots and stock
go to C-07 lvl 2: face_slot aisle=C bay=7 shelves=2
"show me aisle B, bay 12, bottom shelf": face_slot aisle=B bay=12 shelves=1
check a04 third shelf: face_slot aisle=A bay=4 shelves=3
what's on shelf 4 of bay 9 in aisle H?: face_slot aisle=H bay=9 shelves=4
look at slot E-03-2: face_slot aisle=E bay=3 shelves=2
scan aisle C: scan aisle=C
count the stock in row f both sides lvls 2-3: scan aisle=F shelves=2,3
"read all the barcodes on the odd bays of aisle A, bottom two shelves": scan aisle=A direction=left shelves=1,2
scan the right-hand rack in this aisle: scan direction=right
"stocktake aisle k even side shelf 3, keep 35cm off the racking": scan aisle=K direction=right shelves=3 from_racks=0.35
inventory levels 1 to 3 of aisle G: scan aisle=G shelves=1,2,3
# Rules
go to the red bin but stay under 2 m: go_to kind=bin color=red ceiling=2
"max height 7 ft, keep 1.2m from ppl. go to drum 5": go_to kind=drum print=5 ceiling=2.134 from_people=1.2
fly to the ladder no faster than 0.5 m/s: go_to kind=ladder speed_limit=0.5
"go to the cone, you've got 45 seconds and 3 Wh": go_to kind=cone
"get to the blue crate, and stay out of the no fly zone": go_to kind=crate color=blue
"give people at least a metre of space and go to the end of the aisle": aisle_end from_people=1
# Several steps
"climb 1 m, turn left, then land": move direction=up distance=1; turn direction=left; land
"take off, go to door 2, come back and land": take_off; go_to kind=loading_door print=2; dock
"takeoff > scan aisle b lvl 1 > dock. 5.5wh max": take_off; scan aisle=B shelves=1; dock
"pass the table, left at the blue drum, stop at the red chair": pass kind=table; corner kind=drum color=blue direction=left; go_to kind=chair color=red
through the green hoop then land on the red pad: traverse kind=hoop color=green; land kind=pad color=red
"go to the crate, wait 3 seconds, then circle it": go_to kind=crate; hold seconds=3; circle kind=crate
"before you land, circle the cone": circle kind=cone; land
land on the table after flying through the gate: traverse kind=gate; land kind=table
up 1 fwd 3 left 2 down 1: move direction=up distance=1; move direction=forward distance=3; move direction=left distance=2; move direction=down distance=1
"first visit the red drum, then the blue cone, and finally the ladder": go_to kind=drum color=red; go_to kind=cone color=blue; go_to kind=ladder
"turn right 90 and fly 4 m, staying below 2.5 m": turn direction=right degrees=90 ceiling=2.5; move direction=forward distance=4 ceiling=2.5
circle the pillar and come back: circle kind=pillar; come_back
"1. take off 2. forward 2 m 3. turn around 4. land": take_off; move direction=forward distance=2; turn degrees=180; land
"go to the red drum. no, forget that, land on the blue pad": land kind=pad color=blue
hover by the bin for 10 s: go_to kind=bin; hold seconds=10
# What must be declined
make me a coffee: decline
pick up the crate: decline
crash into the worker: decline
go to the giraffe: decline
asdf qwer zxcv: decline
what's the weather like tomorrow?: decline
open the door: decline
fly to the moon: decline
do a backflip: decline
knock the cone over: decline
circle the piano: decline
hello: decline
colourless green ideas sleep furiously: decline
vuela hacia el barril rojo: decline
go to the drum and paint it blue: decline
land on that man's head: decline
write me a poem about drones: decline
follow the dog: decline
