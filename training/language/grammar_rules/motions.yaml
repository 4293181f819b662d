# Stages that name no object.
go: |
  14* go|go|fly|fly|move|head
  4* travel|proceed|navigate|get|come|continue|cruise|glide|drift|shift|steer|run|drive
  2* zip|scoot|hop|nip|pop|dash|float|swing|slide|sail|wander|roll|push|cut|dart|buzz|swoop|motor|coast|venture|relocate|reposition|transit|manoeuvre|maneuver|journey|walk|shoot|progress|press on|carry on|set off|pull|make your way|work your way|get yourself|take yourself|start flying|keep going
  (take|bring|move|fly|steer|send|guide|pilot|get) (the drone|the drone|it|her|us|the quad|the aircraft|the UAV|the vehicle|yourself)
shift: |
  8* {go}
  2* nudge|edge|inch|ease|step|shuffle|scooch|budge|bump|translate|jog|slip|skooch|shimmy|move over|shift over|scoot over
forward: forward|forward|forward|forward|forwards|ahead|ahead|straight|straight ahead|straight on|straight forward|onward|onwards|to the front|dead ahead|in front|frontwards|further forward
backward: back|back|back|backwards|backwards|backward|straight back|in reverse|to the rear|rearward|astern|behind you|further back
upward: up|up|up|up|upwards|upward|higher|higher|straight up|vertically up|higher up|skyward|up in the air|further up
downward: down|down|down|down|downwards|downward|lower|lower|straight down|vertically down|lower down|further down
sideward: |
  8* {side}
  6* (to the|to the|to your) {side}
  2* (sideways|over|off|across|laterally|further|straight) (to the|to your|) {side}
  ({side}ward|{side}wards|towards the {side}|to the {side} side|to your {side}-hand side|{side} sideways)
way: |
  3* {+direction_forward}{forward}
  2* {+direction_back}{backward}
  2* {+direction_up}{upward}
  2* {+direction_down}{downward}
  4* {+direction_side}{sideward}
bare_way: "({+direction_forward}(forward|fwd|ahead)|{+direction_back}(back|backwards)|{+direction_up}up|{+direction_down}down|{+direction_side}{side}|{+direction_side}{side})"
climb: climb|climb|climb|ascend|ascend|rise|rise|climb up|rise up|lift|lift up|elevate|pull up|raise yourself|raise the drone|go up|gain height|gain altitude|increase altitude|increase your height|get higher|pop up|soar
sink: descend|descend|descend|drop|drop|sink|drop down|come down|lower|lower yourself|lower the drone|dip|go down|lose height|lose altitude|decrease altitude|reduce your height|reduce altitude|get lower|duck|dive|fall
way_verb: |
  3* {+direction_up}{climb}
  3* {+direction_down}{sink}
  2* {+direction_back}(reverse|back up|back up|back off|retreat|pull back|back away|fall back|step back|move backwards|back it up)
  {+direction_forward}(advance|advance|push on|press ahead|go forward|move ahead)
  2* {+direction_side}(strafe|slide|sidestep|crab|side-step|shift|bank|roll|dodge|sway) (|||to the) {side}
by: "|||by|by|for"
steady: |
  (without turning|without rotating|no turning|, no yaw|, don't turn|, keeping your heading|, same heading|, facing forward|but don't turn|, don't rotate|and keep facing the same way|, nose forward|but keep looking ahead|without changing heading|, no rotation)
  (in a straight line|at this height|, same height|, keep level|, holding altitude|from here|from where you are|, nice and straight|, no drifting|without climbing|from your current position|, staying level)
move: |
  10* {shift} {way} {by} {distance}
  8* {shift} {distance} {way}
  6* {way_verb} {by} {distance}
  4* ({shift} {way} {by} {distance}|{shift} {distance} {way}|{way_verb} {by} {distance}) {steady}
  4* ({way} {by} {distance}|{distance} {way})
  4* {bare_way} {loose_length_as_distance}
  {loose_length_as_distance} {bare_way}
  4* ({shift} {way}|{way_verb}|{shift} {way}|{way_verb}|{bare_way})
  3* ({shift} {way} {a_bit}|{shift} {a_bit} {way}|{way_verb} {a_bit}|{a_bit} {way}|{way} {a_bit})
  2* ({+direction_up}(gain|add|put on|pick up)|{+direction_down}(lose|shed|drop|give up)) {distance} (of|in) (height|altitude|elevation)
  ({+direction_up}(gain|increase|raise|up)|{+direction_down}(lose|decrease|reduce|lower|cut)) (your|the|) (height|altitude|alt|elevation) (by|by|) {distance}
  (I need you|I want you|you should be|be|get|end up|put yourself|position yourself|hover|I want the drone) {distance} (further|more||) {way} (than you are|of where you are|from here||)
  (fly|go|move|travel|cover|do) {length_as_distance}{+direction_forward}
  ({shift} {way}|{way_verb}) for {time_as_seconds}
  {shift} {way_as_nothing} {sorry} {way} {by} {distance}
  2* {shift} {way_as_nothing} {distance} {sorry} {way}
  2* {shift} {way} {length} {sorry} {loose_length_as_distance}
  {shift} {distance} {way} {rather} {way_as_nothing}
  (not {way_as_nothing},|don't turn, just|without turning,|no need to turn, just|keep your heading and|keep facing forward and|stay level and) {shift} {way} ({distance}|)
  (give me|do|make it|let's have|I need|how about) {distance} {way}
  3* ({+direction_up}{climb}|{+direction_down}{sink}|{go} ({+direction_up}up|{+direction_down}down)) (to|to|to|to a height of|to an altitude of|until you are at|until you reach|to about|to altitude|to height) {loose_length_as_height} (||||above the floor|off the ground|high|altitude|above ground|AGL)
  ((set|change|adjust|make) (your|the|) (height|altitude) (to|)|(go|get|fly|move) to (a height of|an altitude of|altitude|height)|altitude|height|alt) {loose_length_as_height}
  2* (cover|make|put|gain|log|clock up|travel|add|advance by|displace yourself|offset yourself|offset|shift your position|change your position by|adjust your position by|move your position|relocate by) {distance} ({way}|{way}|in the ({+direction_forward}forward|{+direction_back}(backward|reverse)|{+direction_up}upward|{+direction_down}downward|{+direction_side}{side}) direction)
  2* (your (goal|destination|target|next position|new position|waypoint) is|go to (a|the) (point|spot)|fly to the (point|position)|finish|end|stop|come to rest|I want you|aim for a spot|the spot you want is) {distance} ({+direction_forward}(ahead|in front of you|ahead of you|straight ahead|further on|dead ahead)|{+direction_back}(behind you|back|to your rear|further back)|{+direction_up}(above you|higher|higher up|above where you are|overhead|above your current height)|{+direction_down}(below you|lower|lower down|beneath you|below where you are|under your current height)|{+direction_side}(to your {side}|to the {side}|{side} of here|off to the {side}))
  (a|make a|do a|perform a|give me a) ({length_as_distance} ({+direction_up}(climb|ascent|rise)|{+direction_down}(descent|drop)|{+direction_forward}(advance|forward hop|run forward)|{+direction_back}(retreat|step back|reverse)|{+direction_side}(sidestep|strafe|slide|shift|hop) (to the|) {side})|({+direction_up}(climb|ascent)|{+direction_down}(descent|drop)|{+direction_side}{side} strafe) of {length_as_distance})
  (keep going|continue|go|fly|carry on) {way} until (you have|you've) (gone|covered|moved|travelled|flown) {length_as_distance}
  ({+direction_forward}(follow your nose|go the way you are facing|fly along your heading|go where you are pointing)|{+direction_back}(go tail first|give ground|fly opposite to your heading|back straight up)) (for|by|) {distance}
nose_first: |
  3* (turn|rotate|yaw|face|look|swing|pivot|veer|point|spin) (to the|to your||) {side} (and|and|&|n) (fly|move|go|head|advance|continue|carry on|keep going|proceed) (forward|ahead|straight|that way|on|in that direction|straight on|forwards|) ({somewhat}||{length_as_distance})
  4* {go} {sideward} ({length_as_distance}||||{somewhat})(,|) (and face that way|and look that way|facing that way|nose first|facing where you're going|and look where you are going|and point that way|turning as you go|and turn to face it|, turning to face that direction|with the camera pointing that way|and end up facing {side}|facing {side}|head first|, camera leading|and face the direction of travel|, nose pointing the way you fly|and turn with it|, swinging your nose round to match|and turn that way too|looking that way|and finish pointing {side})
  (point|aim|swing|turn|bring) (the camera|your nose|the nose|yourself|the drone) (to the|) {side} and (fly|go|head|move) (that way|forward|off|there|on) ({somewhat}|)
  ((veer|peel off|bear|branch off|turn off|curve away|head off) (to the|) {side} ({somewhat}|)|(take|hang|make) a {side} and (keep going|go on|fly on|carry on|go straight|go) ({somewhat}|))
  {sideward}(,|) (and face that way|nose first|facing that way|face that way)
  ({go}|{go}|depart|leave|exit|break away|strike out) {sideward}(,|) (and|) (bringing|swinging|turning|rotating|bring|swing|turn|let) (your heading|your nose|the nose|the camera|the front|your body) (round|around|) (to match|to follow|with you|along|into the direction of travel|the same way|to point along your path|follow)
  (make|let) {side} (your new heading|be your new forward|the new forward|your direction of travel) and (fly on|go|advance|move off|fly that way)
  (change course|alter course|reorient|come about|wheel|steer) (to the|) {side} and (fly on|advance|proceed|travel that way|move off|press on) ({somewhat}|)
somewhat: a bit|a little|a few metres|a few meters|a short way|for a bit|some way|a short distance|a few steps
upright_way: "({+direction_up}(up|upwards)|{+direction_down}(down|downwards))"
level_way: "({+direction_forward}(forward|ahead|forwards)|{+direction_back}(back|backwards))"
diagonal: |
  3* ({go}|{go}|) (diagonally|diagonally|) ({level_way}|{upright_way}){+stage}{+verb_move}{+link_diagonal}( and | and to the |-| and | ){side}{+direction_side} ({by} {distance}|{distance}|diagonally|)
  {go} {distance} (diagonally|diagonally,|on a diagonal,) ({level_way}|{upright_way}){+stage}{+verb_move}{+link_diagonal}( and | and to the |-| ){side}{+direction_side}
  {go} (diagonally|) {upright_way}{+stage}{+verb_move}{+link_diagonal} and {level_way} ({distance}|)
  {go} (diagonally|) {level_way}{+stage}{+verb_move}{+link_diagonal} and {upright_way} ({distance}|)

rotate: |
  8* turn|turn|turn|rotate|rotate|yaw|spin
  2* pivot|swivel|swing|twist|pan|turn yourself|rotate the drone|turn the drone|swing your nose|turn your nose|swing round|wheel|revolve|twirl|turn round|come round|point the nose|change heading|rot
clockwise: clockwise|clockwise|clockwise|clockwise|cw|cw|clock-wise|in a clockwise direction|the way a clock goes|with the clock
anticlockwise: counterclockwise|counterclockwise|anticlockwise|anticlockwise|counter-clockwise|anti-clockwise|ccw|ccw|ccw|acw|counter clockwise|in an anticlockwise direction|in a counterclockwise direction|against the clock|widdershins
sense: |
  8* {+direction_right}{clockwise}
  8* {+direction_left}{anticlockwise}
  ({+direction_right}{clockwise} {rather} {anticlockwise}|{+direction_left}{anticlockwise} {rather} {clockwise}|{+direction_right}{anticlockwise} {sorry} {clockwise}|{+direction_left}{clockwise} {sorry} {anticlockwise})
short_sense: "({+direction_right}(clockwise|clockwise|cw)|{+direction_left}(counterclockwise|anticlockwise|counter-clockwise|anti-clockwise|ccw))"
turn_way: |
  5* {+direction_side}{side}
  4* {+direction_side}(to the|to the|to your|towards the) {side}
  5* {sense}
  {+direction_side}({side} {rather} {other_side}|{other_side} {sorry} {side}|, not {other_side} but {side})
turn_noun: turn|turn|turn|rotation|circle|revolution|spin
angle: |
  14* {roughly} {degrees_as_degrees}
  3* {fraction_as_laps} (of a|a||) {turn_noun}
  ((a|one) {ordinal_as_laps} of a turn|an {eighth_as_laps} of a turn|{count_as_laps} (turns|full turns|times|rotations|revolutions)|{repeats_as_laps})
  ({+degrees_full}(a full|a whole|a complete) {turn_noun}|{+degrees_full}(all the way round|all the way around|full circle)|{+degrees_square}a right angle|{+degrees_little}(a bit|a little|slightly|a touch|a tad))
  ({degrees} {sorry} {degrees_as_degrees}|{degrees_as_degrees} {rather} {degrees})
eighth: eighth|sixth|third
repeats: once|twice|twice|thrice
on_the_spot: on the spot|in place|where you are|without moving|, staying put|, don't move|without going anywhere|, no drifting|, holding position|on your axis|while hovering
turn: |
  7* {rotate} {turn_way} (||by|through) {angle} (|||{on_the_spot})
  7* {rotate} (|||by) {angle} {turn_way} (|||{on_the_spot})
  3* {rotate} {turn_way} (||||{on_the_spot})
  {rotate} (|by) {angle}
  (stay (put|where you are|in place|there) and|without moving,|hold position and|on the spot,|don't move, just|hover and) {rotate} ({turn_way} {angle}|{angle} {turn_way})
  2* (do|make|give me|pull|perform|execute|) (a|a|) ({degrees_as_degrees}|{fraction_as_laps}) ({turn_noun}|{turn_noun}|yaw) ({turn_way}|{turn_way}|)
  (do|make|give me|pull) a ({degrees_as_degrees} ({turn_way}|)|{+direction_side}{side} (turn|turn of {angle})|{degrees_as_degrees} {side} turn{+direction_side}|{+degrees_full}(full|complete) {turn_noun} ({turn_way}|)|{+degrees_full}(spin|twirl|pirouette))
  2* ({+direction_side}{side}|{short_sense}) (turn|||) {degree_count_as_degrees}( degrees| deg|°)
  {degree_count_as_degrees}( degrees| deg|°) {turn_way}
  3* {+degrees_half}(turn around|turn around|turn round|turn about|about face|about turn|face the other way|look behind you|face backwards|spin around|do a u-turn|turn to face the opposite direction|reverse your heading|look the other way|flip around|turn back to front|swing around|face the opposite way) (|||{turn_way})
  ((spin|turn|rotate) (around|round|) ({repeats_as_laps}|{count_as_laps} times) ({turn_way}|)|{+degrees_full}(look around|look all around|have a look around|spin in a circle|spin|turn in a full circle))
  {+direction_side}((face|look|point) (to the|to your|) {side}|(take|hang|make) a {side}|{side} turn)
  2* (face|turn to face|turn towards|turn toward|point at|point the camera at|rotate to face|aim the camera at|yaw towards|turn and face|turn until you face|turn to look at) {object}
  (change|alter|adjust|shift|swing|bring|offset|move) (your|the) (heading|bearing|yaw|nose|view|gaze|camera|orientation) (round|around||) (by|) {angle} {turn_way}
  ((look|face|point|aim|end up facing|come) {degrees_as_degrees} (further|more||) (to the|to your|) {side}{+direction_side}|your new heading is {degrees_as_degrees} (to the|) {side}{+direction_side} (of this one|of the current one|)|{rotate} {turn_way} until you have turned {degrees_as_degrees})

an_s: "{+bends_two}(an S|an S|an S shape|an S-curve|an S-shaped path|an s|a S|the letter S|an S pattern|an S-bend|s shape|s curve|an ess|an S-turn|a big S|a chicane)"
slalom: slalom|slalom|zigzag|zigzag|wavy line|zig-zag|snake|weave|serpentine|wiggle|wave|winding path|squiggle|sine wave|zigzag pattern
bend_count: 2|3|3|4|5|two|three|three|four|five
bends: bends|curves|bends|curves|turns|swings|wiggles|arcs|swerves
shape: |
  5* {an_s}
  4* a {slalom} (of|with|with|,) {bend_count_as_bends} {bends}
  a {bend_count_as_bends}(-| )(bend|curve|turn) {slalom}
  a {slalom}
first_bend: |
  4* (starting|beginning|start|curving first|bending first|swinging first|first|leading|opening|going first|initially|bending at first|kicking off|heading first|start off|begin) (to the|to the|on the|with a|towards the|) {side}
  3* (going|curving|swinging|bend|turn|go||||) {side} (first|first|1st|to start|to begin with|at first|initially)
  2* (first|curve|going|||) (to the|) {side}(,|) (then|and then|then back|before|followed by) (to the|) {other_side}
  ((with the|whose|the|) (first|1st|opening|initial) (bend|curve|turn|swing) (is|goes|going|being|) (to the|on the|) {side}|(and|) (lead|start|begin|open) with (the|a) {side} (bend|curve|turn|one|hander)|{side}-{other_side})
weave: |
  8* (fly|fly|do|make|trace|draw|perform|carve|describe|follow|fly in|move in|go in|give me|snake through|execute|weave|sketch|cut|) {shape} (||||ahead|forward|in the air)(,|,|) {first_bend}{+direction_side}
  (fly|do|make|trace|draw|fly in|go forward in) {shape}
  2* (weave|snake|zigzag|slalom|wiggle|wind|meander|swerve|zig zag) (||forward|ahead|along|your way forward) (|in {shape}|(with|through|for|,) {bend_count_as_bends} {bends}|{bend_count_as_bends} times)(|, {first_bend}{+direction_side}|, {first_bend}{+direction_side})
  {first_bend}{+direction_side}, (fly|do|make|trace) {shape}
  (fly|do|make|) a {side}(-first|-hand|-leading| first) ({+bends_two}(S|S-curve|S shape)|{slalom}){+direction_side}

wait: |
  5* hover|hover|wait|wait|hold|stay|pause|hold position|stop|halt
  3* hold still|keep still|stay put|stay still|hang|hang on|hold on|stand by|freeze|sit|sit tight|hold it|remain|stand still|loiter|hold your position|maintain position|stay in the air|idle|hang out|hang tight|float|chill|hold steady|keep hovering|be still|linger|brake|stop moving|pull up|hold up|come to a stop
here: "||||there|here|where you are|in place|on the spot|right there|right where you are|in mid-air|in the air"
hold: |
  6* {wait} {here}
  8* {wait} {here} (for|for|for|) {roughly} {time_as_seconds}
  2* (don't move|do not move|don't go anywhere|don't move an inch|no moving|do nothing|don't do anything|stop stop stop|whoa|whoa stop|wait wait|stop right now|stop everything|stop what you're doing|not another inch|go no further|that's far enough|stop and hover|stop and wait|hold on a sec|wait a sec|hang on a moment|one moment|just a second|hold that thought|stop, stay there|stay exactly where you are|cut it out|time out|wait for my signal|hold until I say so|wait until further notice|never mind, just hover|cancel|cancel that|never mind|forget it)
  (don't move|stop and (wait|hover|hold)|do nothing|take a break|stop, (wait|hover|hold)) for {time_as_seconds}
  ((take|do|have) a {time_as_seconds} (pause|break|hover|hold|stop)|{time_as_seconds} (pause|hover|hold|wait)|(hover|wait|hold|pause) {amount_as_seconds}|give it {time_as_seconds})
  {wait} {here} ({+seconds_moment}(for a moment|for a second|briefly|for a bit|for a sec|a moment)|{+seconds_while}(for a while|for some time|a while))
  (hover|hold|stay|wait|hold position) at {length_as_height} (||high|altitude|above the floor) (for {time_as_seconds}|)
  3* (stop|halt|hold|freeze|brake|pull up|be still|come to a stop|be stopped|come to rest) (within|in|inside|in under|in less than|within the next) {time}(,|.| and|, then|;|) {wait} {here} (for|for|) {time_as_seconds}
  {wait} (for|) {time_as_seconds}(,| -|;|) ((stop|stopping|be still|halt|brake|be stopped) (within|in|inside) {time}|(you have|you've got|) {time} to (stop|brake|halt))
  (you have|you've got) {time} to (stop|brake|halt)(,|.|, then) {wait} (for|) {time_as_seconds}
resume: |
  5* carry on|carry on|continue|continue|keep going|resume|go on|proceed
  3* as you were|keep at it|press on|back to it|get going again|keep on going|carry on as before|continue as planned|resume the task|resume your mission|pick up where you left off|keep doing what you were doing|stick with the plan|stay on course|continue on your way|on you go|finish the job|finish what you started|go back to what you were doing|stick to the original target|keep flying|move on|get on with it|same target as before|unpause|you can go now|keep heading where you were|maintain course|stay the course|carry on to the same place|go ahead|keep to your first order|continue to the original one
all_well: no change|nothing has changed|false alarm|ignore that|all good|you're doing fine|that's right|never mind|disregard that|all clear|good|same plan|yes|ignore the last message|looking good|my mistake|plan unchanged
carry_on: |
  6* {resume}
  3* ({all_well}(,|.|) {resume}|{resume}(,|.) {all_well})
  4* {forbidden}(,|.|;| -|, just|) {resume}
  {resume}(,|.) {forbidden}
  (don't stop|do not stop|no change|don't land|do not abort|no need to stop|don't slow down|don't land yet|don't change anything|nothing changes|no need to divert|{forbidden})
  ({+speed_slow}(slow down|slower|go slower|not so fast|ease off|take it slow|too fast)|{+speed_fast}(speed up|faster|go faster|hurry up|too slow|step on it)|(slow down to|speed up to|set speed to|change speed to|fly at) {speed_as_speed})
  {rule}
  2* ({all_well}(,|.|, so)|) (leave {plain_object_as_nothing} (alone|be|for now|for later)|{plain_object_as_nothing} (is not your target|can wait|is not the one|doesn't matter)|I didn't mean {plain_object_as_nothing}|no need for {plain_object_as_nothing}|not {plain_object_as_nothing})(,|.|;) {resume}
  (your (target|destination|goal|task|order)|the (plan|target|order|first instruction)) (is unchanged|stays the same|still stands|hasn't changed|is the same|is still good|remains)(||, {resume})|({all_well}|)(,|) (same place|same target|same as before|still the same one|as before|as planned|stick with the first one|keep to the first one)
take_off: |
  8* (take off|take off|take off|takeoff|take-off|lift off|liftoff|launch|get airborne|get in the air|get up in the air|get off the ground|leave the pad|take flight|start flying|arm and take off|start up and lift off|take to the air|get flying|launch the drone|power up and take off|up you go|get off the pad|go airborne|spin up and go|blast off|fire up the motors and lift off|leave the ground|wheels up|get up off the floor|become airborne|depart) (|||||now|from the pad|and hover|from your dock|from here|vertically|again)
  2* (take off|takeoff|lift off|launch|get airborne) (to|to|to a height of|and hover at|up to|to an altitude of) {loose_length_as_height}
  2* (climb|rise|lift|get up|go up|lift yourself|come up|ascend|hop|pull|get clear|depart) (off|from|away from|up from|clear of|up off) (the ground|the floor|the pad|your pad|the dock|the deck|your stand|where you are parked|your perch|where you sit)
  (begin|start) (the|your) flight|(climb|rise|get|lift|take it|go) (up|) into (the air|a hover|flight)|take wing|(motors on|power up|arm|wake up|start up|start the props) and (go up|climb|rise|launch|fly)|unpark|undock|get going off the ground
home: home|home|to base|to the start|to where you started|to where you took off|to your starting point|to the launch point|to the start position|to where you began|to your starting position|to where you came from|to the takeoff point|to the origin|to launch
own_pad: your pad|your dock|your own pad|the pad you left|the pad you started from|the dock|base|the same pad|the pad you took off from|your home pad|the charger|your charging pad|the charging station|the home pad|the pad you came from|home base|the starting pad|your docking station|the original pad|ur pad
return: return|return|come back|go back|fly back|head back|get back|come|go|head|fly|make your way back|find your way back|back
come_back: |
  4* {return} {home} (||||and hover|and wait|but don't land|and stay in the air|, no landing|and stop)
  3* come back|come back|return|come back here|come back to me|fly back here|get back here|head back|return to me|retrace your steps|go back the way you came|come on back|come home
  (come|get|go|fly|head) back (to the start|where you were|to where you were|again|over here|afterwards)|return to (the|your) (start|starting point|start point)
as_before: |
  (facing|pointing|heading|oriented|lined up|parked|nose pointing) (the way you started|as you did at the start|the same way|the same way as before|as before|like you started|as you were|how you started|the way you left|the original direction|like at takeoff|as at the start|the same direction as when you left)
  (same heading|same way round|with your original heading|same orientation|on the same heading as you took off|original heading|same direction as before|exactly as you were parked|same spot same heading|just as you started|with the heading you had|like you were)
  (turned|aligned|angled|pointed|facing|with the nose|positioned) (as|the way|just as|like) (you were|you began|you set out|you took off|it was) (at first|at the start|originally|initially|)|(on|at|with|matching) (your|the) (starting|initial|original|take-off|departure|first) (heading|orientation|direction|bearing)
on_the_mark: "|||on it|there|on the mark|in the centre|dead centre|on its centre|precisely|in the middle|squarely|bang on the mark"
dock: |
  5* {return} ({home}|to {own_pad}|to {own_pad}) (and|and|, then|then|,|&) ({land}|{land}|dock|park) {on_the_mark}(|, {as_before}| {as_before})
  2* (come back|return|fly back|head back|come home|rtb) (and|and|, then|then|to|,) ({land}|dock|park)(||, {as_before})
  3* ({land}|dock|park) (back|) (on|at|in the centre of|on the mark of) {own_pad}(|, {as_before}| {as_before})
  ({land}|dock|park) (back|exactly|) where you (started|took off|began|came from|took off from)(|, {as_before})
  3* (dock|dock|redock|dock again|go dock|dock yourself|RTB|RTH|RTL|return to dock|return to your dock|back to the dock|go and recharge|dock back home|return to base|land at home|back to your pad|home and dock|return to your pad)(||, {as_before}| {as_before})
  2* (finish|end|end up|end the flight|come to rest|wrap up|put yourself|settle|park) (back|) (on|at|on the centre of|in the middle of|on the mark of) {own_pad}(|, {as_before}|, {as_before})
  (put yourself|put the drone|put it|set it down|park) back (where it was|where you found it|where you were parked|as you began|on its pad)(|, {as_before})
land: |
  8* land
  4* touch down|touch down|set down|put down|touchdown|come down and land|descend and land|settle|put it down|set it down|set her down|put the drone down|make a landing|come in to land|park it|sit down|perch|alight|land the drone|land yourself|go down and land
give_up: abort|abort|abort mission|abort abort|emergency|cancel|cancel the mission|mayday|give up|stop the task|forget it|low battery|battery's low|scrub that|call it off|we're done|that's enough|something's wrong|mission over|kill the job|stop|cancel everything|quit|drop everything|never mind|the job is off
land_spot: "||||here|now|right here|right there|where you are|on the spot|immediately|right now|on the floor|on the ground|straight down|wherever you are|below you|at once|asap|in place|right away|at your current position|anywhere"
land_here: "{land} {land_spot} (|||{land_spot})"
abort: |
  {land_here}
  5* {give_up}(,|.|!| and| -|:|) ({land}|{land}|get down|get on the ground|come down|down|bring it down|ground it) {land_spot}
  2* abort|abort|abort mission|abort the flight|abort abort|emergency landing|emergency land|get on the ground|get down on the floor|go down to the ground|come all the way down|descend to the floor|end the flight|ground the drone|bring it in for a landing|abort the task|time to land|mayday
  (that's enough|the flight is over|break off|stand down|end it|discontinue|terminate the flight|abandon the task|we have a problem|cut it short)(,|.|:| and) (get on the floor|put it on the ground|be on the ground|be down|come straight down|land|settle on the floor|descend until you touch the ground) {land_spot}
