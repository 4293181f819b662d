# Stages about an object or a person.
goal: |
  22* {object}
  3* {person}
  2* {loading_door}
  {sign}
to: to|to|to|to|to|to|to|over to|over to|up to|towards|toward|straight to|across to|on to|right up to|out to|for|as far as|along to|down to
find: find|find|find|locate|look for|search for|seek out|go find|go and find|hunt down|track down|spot|identify|pick out|hunt for|look around for|scout out|find me|search the room for|scan the room for
reach: approach|approach|reach|visit|go see|get to|get near|get close to|close in on|make for|aim for|home in on|meet|go near|come up to|goto|go|fly|get over to|head for|be at|end up at|rendezvous with|report to|make a beeline for|pay a visit to|take me to|lead me to|show me|bring me to|guide me to|nav to|arrive at|divert to|switch to|reroute to|redirect to
inspect: inspect|check|check out|look at|take a look at|have a look at|go look at|go check|examine|get a closer look at|take a picture of|photograph|investigate|go and inspect|get a good view of|check on|get eyes on
stop: stop|stop|stop|hover|hover|wait|wait|park|halt|hold position|pull up|stay|finish|end up|hold|come to rest|park yourself|position yourself|station yourself|come to a stop|hang|sit|stand|settle|loiter|pause
place: |
  4* {+place_front}(in front of|in front of|just in front of|on the near side of|right in front of|before|at the front of|this side of|infront of|short of|directly in front of)
  4* {+place_behind}(behind|behind|just behind|on the far side of|on the other side of|at the back of|round the back of|in back of|at the rear of|directly behind|on the back side of)
  7* {+place_side}((to|on|to|on|just to|over to|at|off to) the {side} (side|||hand side) of|{side} of|just {side} of)
  3* {+place_beside}(next to|next to|beside|beside|alongside|right next to|right beside|adjacent to)
near: at|at|by|by|near|close to|right by|near to|over|above|up close to
and: and|and|and|and|and then|, then|then|,|.|&
arrived: |
  6* {and} {stop} (|||there|there|by it|near it|when you get there|when you reach it|on arrival|close by|once there|at it|for a moment|briefly|with it in view|facing it|and look at it)
  2* {and} {stop} {place} it
  {and} {stop} (on|to) its {side} (side|){+place_side}
  (and take a look|and have a look|and check it out|and inspect it|and look at it|and take a photo|and face it|and tell me when you're there|, keeping it in view|until you reach it|until you're there|and stay close)
sided_twin: |
  3* {+relation_leftmost}the ({head} (on|on|to) (the|your) left|(left|left-hand|leftmost) {head})
  3* {+relation_rightmost}the ({head} (on|on|to) (the|your) right|(right|right-hand|rightmost) {head})
  ({+relation_leftmost}the left|{+relation_rightmost}the right) (one|) of the (two|) {plurals}
placed: |
  2* {object}
  2* {sided_twin}
go_to: |
  22* {go} {to} {goal}
  7* {go} {to} {goal} {arrived}
  7* {reach} {goal} (|||{arrived})
  2* {inspect} {goal} (|||up close|for me|from close by)
  4* {stop} {near} {goal}
  5* {find} {goal} (||{and} (go to|fly to|approach|go over to|head to|get close to|stop by|stay near|fly up to) (it|it|them)|{and} (go|fly|head) (there|over)|{arrived})
  8* ({stop}|{stop}|{stop}|get|go and {stop}|be|put yourself|{go} to a (spot|point)|{go} (over|round|) and {stop}) {place} {placed}
  2* {go} (to|to|round to|over to) the ({+place_side}{side} (side|)|{+place_front}(front|near side)|{+place_behind}(back|far side|rear|other side)) of {placed} (||and {stop}|and {stop} there)
  ({go} ({+place_behind}behind|{+place_front}in front of|{+place_beside}(next to|beside))|{place}) {placed}
  {sided_twin}(,|:| -) {stop} ({place} it|(on|to) its ({+place_left}left|{+place_right}right))
  2* ({stop}|get|get to|get within|come to|{go} to) {length_as_distance} (from|away from|of|off|{place}) {object}
  {go} {to} {object} {and} {stop} {length_as_distance} (from it|away|short|before it|away from it|{place} it)
  {stop} ({near}|{place}) {object} for {time_as_seconds}
  {find} {person} {and} (go to|approach|fly over to|stop near|get close to|go up to|move closer to|stay by|meet) {them}
  7* (to |over to ||||||||next stop: |destination: |target: |new target: |your target is |the goal is |I want you at |you're needed at |I want |it's |make it |I meant ){goal}
  2* ((where is|where's|can you see|do you see|see|is there|you see) {goal}?|there's {object}(,|.)|{goal}(,| -|:|.)) ((go|fly|head|get) (to it|there|over there|over to it)|approach it|find it|go|take me there)
  (where is|where's|I'm looking for|I need|I want to see|I'd like a closer look at|let's see|I can't find|help me find) {goal}
  2* (of the|among the|there are (two|three|several|some|a few)|out of the|look at the row of|in the row of) {plurals}(,|.|:) ({go} to|pick|take|choose|I want) the ({+relation_sidemost}({ordinal_as_ordinal} (one|) from the {side}|one on the {side}|{side}most (one|))|{+relation_nearest}{nearest} (one|)|{+relation_farthest}{farthest} (one|)|{+relation_middle}middle one|{+relation_tallest}(tallest|biggest) (one|)|{+relation_shortest}(shortest|smallest) (one|)|one {marked})
  {+relation_sidemost}((counting|starting|count|start|going) from (the|your) {side}|from the {side}|{side} to {other_side})(,|:| and) ({go} to|take|pick|{stop} at|) (the {ordinal_as_ordinal} {head}|the {ordinal_as_ordinal} {head}|{head} (number|#|no.) {tag_as_ordinal})
  {+relation_sidemost}count {tag_as_ordinal} {plurals} (in|) from the {side} and ({stop} there|go to that one)
  (in|go to|enter|go into|go down|search|check|try) {named_aisle}(,| and|:| for) ({find}|{go} to|) the {simple}
  {named_aisle}(,|:|) {simple}
  {+here_yes}(go down|enter|fly into|head up) (this aisle|the aisle ahead|the aisle) (to|and find|and stop at|as far as) the {simple}
  2* (not the {color_as_nothing} (one|{noun_as_nothing})|(ignore|forget|skip|leave|never mind|forget about) {plain_object_as_nothing})(,|.|;| -|, but| and) ({go} to|{go} to|{reach}|) {object}
  (get|go|fly|find a way) (past|around|over|under|through|round) the {barrier} (to|and reach|to get to|and go to) the {simple}
  3* (your flight ends|the flight should end|your destination is|I want you|I need you|you belong|your place is|your spot is|your post is|you should end up|the drone should be|take up position|take up a position|take station|the place to stop is|end the trip|make a stop|call|come to a halt|bring the drone to rest|your waypoint is|meet me|be waiting|finish up) ({place} {placed}|{place} {placed}|(at|by|near) {goal})
  (close the distance to|close with|cross the floor to|cross the hall to|cross over to|find your way to|work your way to|pick your way to|make your way through to|plot a course to|set course for|chart a path to|route to|drop by|swing by|call at|call on|stop off at|draw near to|draw up to|join|get within reach of|go and stand by|keep flying until you reach|don't stop until you reach|go until you get to|fly until you are at|seek|go for|get as far as|get to the vicinity of|pay a call on) {goal}
  {goal} (is|is) (where you are going|your destination|your target|the goal|where I want you|the one I want|where you should stop|your next stop|the one to visit|where you're needed|what you're looking for|waiting for you)(|. Go there|, so head over)
  2* ({go} {to}|{reach}|) {the} {simple} (behind|beyond|past|on the far side of) the {barrier}
search: |
  8* ({find}|{find}|{go} to|{reach}|I need|I'm looking for|I want|we need|get me to|is there|where is|where's|point me to|) {useful} (|||{and} (go to it|fly to it|go there|stop by it|take me there|hover near it))
  2* (where (can|do|could|should) I|what (can|could|do|would) I use to|how (can|do) I|I (need|want|have) to|help me|what would you use to|I'd like to) {use}(?|?|.|,|) (|find it|go there|take me there|go to it|find something|find something for that|show me|find me something)
  3* {need}(,|.|!| -|) ({find} (something|what I need|something for it|something to help|the right thing|something for that|what we need|something to deal with it)|take me to what I need|go to whatever helps|what do I need? go to it|where do I go?|help|)
  {need}(,|.|!) {find} something to (put it out|fix it|clean it up|treat it|sort it out|help|use|deal with it)
  (which|what) (object|thing|item) (here|) (would|could|do|can) (you|I|one|someone) use to {use}? (go to it|fly to it|find it|head there)|(someone|a worker|my colleague|he|she) (needs|wants|has) to {use}(.|,|;) ({find}|{go} to) (what they need|the right thing|something suitable|what would help|the right equipment|the tool for it)|(if|suppose|say) (I|you) (had|wanted|needed) to {use}, ({go} to|{find}) what (I|you)'d (use|need)

orbit: |
  8* circle|circle|circle|orbit|orbit
  6* (fly|go|circle|loop|orbit|fly|go|move|swing|travel|run|spin|rotate|revolve|wheel|turn) (around|around|round)
  encircle|circumnavigate|loop|lap|circle about|fly circles around|fly in a circle around|go in a circle round|do laps of|ring|walk around|pan around|arc around|fly rings round
lap: lap|lap|lap|circle|circle|loop|loop|orbit|orbit|circuit|turn|revolution|ring|round|rotation|tour
laps_noun: laps|laps|laps|circles|loops|orbits|circuits|turns|turns|revolutions|rounds|revs|rotations|full laps|full circles
laps: |
  7* {count_as_laps} {laps_noun}
  2* {fraction_as_laps} (of a|a|a|) {lap}
  2* (a|one|a full|one full|a single|a complete|1|a whole|a quick) {lap}
  ({lap_and_a_half_as_laps}|{+degrees_half}a semicircle|a {ordinal_as_laps} of a {lap}|a {orbit_degrees_as_degrees} (|arc|orbit|turn))
lap_and_a_half: a lap and a half|a turn and a half|two laps and a half|one circle and a half
orbit_degrees: (180|270|360|360|432|504|540|720)( degrees| deg|°| degrees|deg)|360|180
how_far_round: |
  6* (for|for|||) {laps}
  3* ({repeats_as_laps}|{count_as_laps} times|{digit_as_laps}x|x{digit_as_laps})
  2* (through|for|||) {orbit_degrees_as_degrees}
  ({+degrees_half}(halfway|half way|halfway round)|all the way|all the way round|one time|a single time|just the once|right round|full circle|fully|completely)
radius: |
  5* (at a radius of|with a radius of|radius|radius|at radius|r|r=|rad|radius of|on a radius of|using a radius of|radius:|with radius) {loose_length_as_distance}
  2* (at a|with a|at||) {length_as_distance} radius
  4* (at|staying|keeping|from|keep|stay|at a distance of|holding|||) {length_as_distance} (from its centre|from its center|from it|away|out|from the middle|away from it|from centre|off|distance|out from the centre)
  (at|at a distance of|distance|at a range of) {length_as_distance}
  ((with a diameter of|diameter|dia) {loose_length_as_diameter}|(in a circle|) {length_as_diameter} (across|wide|in diameter|diameter))
orbit_way: |
  12* (||||going|heading|moving|flying|go|direction) {sense}
  {+direction_side}((keeping|with|keep) it (on|to) your {side}|(turning|circling|banking|curving) {side}|{side}-hand turns)
orbit_pace: "(at|at|at|at a speed of|speed|flying at|going|moving at|@|doing|v=|) {speed_as_speed}"
comma: "(,|,|||| and)"
orbit_how: |
  4*
  7* {orbit_way}
  2* {how_far_round}
  3* ({orbit_way}{comma} {how_far_round}|{how_far_round}{comma} {orbit_way})
  2* ({radius}|{orbit_way}{comma} {radius}|{radius}{comma} {orbit_way}|{how_far_round}{comma} {radius}|for {time_as_seconds})
  7* ({orbit_way}{comma} {how_far_round}|{how_far_round}{comma} {orbit_way}){comma} ({radius}{comma} {orbit_pace}|{orbit_pace}{comma} {radius})
  2* ({radius}{comma} {orbit_pace}|{orbit_pace}{comma} {radius}){comma} ({orbit_way}{comma} {how_far_round}|{how_far_round}{comma} {orbit_way})
  ({orbit_way}{comma} {radius}{comma} {how_far_round}{comma} {orbit_pace}|{orbit_way}{comma} {orbit_pace}{comma} {how_far_round}{comma} {radius}|{radius}{comma} {how_far_round}{comma} {orbit_pace}{comma} {orbit_way})
orbit_size: "(|||{radius}|{orbit_pace}|{radius}{comma} {orbit_pace}|{radius}{comma} {orbit_pace}|{orbit_pace}{comma} {radius})"
round: around|around|around|round|round|of|about
watching: "||||||||||||, and finish where you began|until you are back where you started|and come back to the same point|, keeping it in view|, facing it|, camera on it|while filming it|, looking at it the whole time|and keep your eyes on it|, as seen from above"
circled: |
  24* {object}
  {person}
circle: |
  12* {orbit} {circled}(,||) {orbit_how} {watching}
  5* (do|fly|make|complete|give me|run|perform|take|describe|trace|||) {laps} ({orbit_way} {round} {circled}|{round} {circled}{comma} {orbit_way}|{round} {circled}){comma} {orbit_size} {watching}
  2* (do|fly|make|complete|give me|) ((a|one|a full) {short_sense} {lap}|{count_as_laps} {short_sense} {laps_noun}|a {short_sense} {fraction_as_laps} {lap}) {round} {circled}{comma} {orbit_size}
  2* (circle|orbit|fly|go|loop|move|) ({sense}|{repeats_as_laps}|{repeats_as_laps} {sense}|{+degrees_half}halfway|all the way|{orbit_degrees_as_degrees} ({sense}|)) (around|round) {circled}{comma} {orbit_size}
  (circle|orbit) (to the|) {side}{+direction_side} (around|round) {plain_object}
  3* ({go} {to}|{find}|{reach}) {circled} {and} ({orbit} it {orbit_how}|(do|fly|make) {laps} {round} it ({orbit_way}|)|(circle|orbit) {orbit_how})
  (fly|do|make) a ({length_as_diameter} (wide|diameter)|{length_as_distance} radius|tight|wide|nice|smooth) {lap} {round} {circled} ({orbit_way}|)
  ({orbit_way}|{orbit_pace}|{radius})(,|:) {orbit} {circled} (|{how_far_round})
  (film|inspect|look at|show me|see|check|survey|view|photograph) {object} from (all sides|every side|all angles|every angle|all round)(|, {orbit_way})
  {object}(:|,| -|?) ({orbit} it|orbit|circle) {orbit_how}
  (describe|trace|draw|fly|make|complete|close) (a|one) (circle|ring|loop|circular path|round trip) ({short_sense}|) (with {object} (at its centre|in the middle|as the centre|as the hub)|(centred|centered) on {object}|that encloses {object})(|, {orbit_way})
  (take|have|go for) a ({short_sense}|) (spin|turn|tour|trip|stroll|look) (all the way|right||) (around|round) {object}(|, {orbit_way})|(give|show) {object} (a|one) {short_sense} {lap}|(go|fly) (all the way|right) (round|around) {object}(,|) {orbit_way}

backwards: |
  3* {+direction_back}{backward}
  2* {+direction_forward}(forward|forwards|ahead|straight ahead)
away_from: |
  3* {+direction_back}(away from|away from|away from|back from|further from|further away from|farther from|backwards from|clear of|back away from|off from)
  2* {+direction_forward}(closer to|closer to|nearer to|closer towards|in closer to|nearer)
facing_it: "||||, facing it|, still facing it|, keeping it in view|while looking at it|but keep it in sight|, eyes on it|without turning round|, camera on it|, don't turn around|and keep watching it|, keep it in frame|but keep facing it|without losing sight of it"
retreat: |
  6* ({shift}|{shift}|get|pull|ease) (||||{somewhat}|slightly|{length_as_distance}) {away_from} {object} {facing_it}
  5* {+direction_back}(back away|back off|retreat|reverse away|back up|withdraw|pull back|pull away|step back|reverse|recede|fall back|back out|distance yourself|zoom out|dolly out|draw back|shrink back) (||||{somewhat}|{length_as_distance}) from {object} (|||{somewhat}|by {length_as_distance}) {facing_it}
  2* {+direction_back}((you're|you are|) too (close to|near) {object}(,|.) (back off|back up|move away|give it (some|more|) (room|space)|reverse|get back)|give {object} (some|more|a bit of) (room|space)|(put|get|open up) (some|more) (distance|space|room) (between you and|from) {object}|(increase|widen) (your|the) (distance|gap) (from|to) {object}) {facing_it}
  {+direction_forward}((close|reduce|shorten|narrow) (the|your) (gap|distance) (to|from|with) {object}|(push in|zoom in|dolly in|creep up|edge up|advance) (a bit|a little|) on {object}|approach {object} ({somewhat}|slightly)|(edge|inch|ease|creep|nudge|advance) (towards|toward) {object}|{shift} ({somewhat}|{length_as_distance}) (towards|toward) {object}|{shift} (towards|toward) {object} {somewhat}|(you're|) too far from {object}, (move in|get closer|come closer)) {facing_it}
  2* (keep|keeping|with) (your eyes on|the camera on|facing|looking at|watching|your nose on) {object}(,| and| while you| as you) ({shift} {backwards}|{+direction_back}(back away|back off|reverse|retreat|back up)|{+direction_forward}(move in|get closer|move closer|advance)) (|{somewhat})
  {shift} {backwards}(,|) (|{somewhat}) (while facing|keeping your eyes on|still looking at|while watching|with the camera on) {object}
  (back|away){+direction_back} from {object}
  (make|let) {object} ({+direction_back}(look smaller|shrink in the picture|get smaller|recede|fall away)|{+direction_forward}(look bigger|grow in the picture|get larger|fill more of the frame)) {facing_it}|({+direction_back}(get a wider view of|create some distance from|keep your distance and back off from|take a step back from|take a few steps back from|leave more room between yourself and)|{+direction_forward}(take a step towards|take a few steps toward|shrink the gap to|lessen the distance to)) {object} {facing_it}
  2* (with|keeping|holding) {object} (in view|in sight|in frame|in front of you|centred|in the picture|dead ahead), ({shift} {backwards}|{shift} {away_from} it) (|{somewhat})
  2* (draw|withdraw|ease|drift|creep|track|dolly|float|slide|inch|work your way|step) (slowly|gently|||) {away_from} {object} {facing_it}
go_by: pass|pass|pass|go past|fly past|go by|fly by|get past|bypass|overtake|skirt|slip past|move past|sneak past|swing past|cruise past|head past|zip past|clear|pass by|dodge|avoid|get by|squeeze past|go beyond|slip by|edge past|glide past|sweep past|slide by|sidestep|round|skim past|draw past|travel past|navigate past|make your way past|circumvent|evade|outflank
bypass: |
  8* ({go_by}|{go_by}|go around|go round|fly around|get around|steer around|swerve round|detour around) {plain_object}(,||) (on the|on the|on its|to the|via the|by the|along its|from the|down the|using the|keeping to the|staying to the|over on the) {side} (||side|hand side|of it)
  4* ({go}|swing|swerve|pass|steer|cut|veer) (round|around|past|by|along|down) (the|on the|to the) {side} (side|hand side|) of {plain_object}
  3* (pass|pass|go|fly|keep|stay|veer|swerve|dodge|steer|bear|swing|slip) {side} (of|of|around|round|past) {plain_object}
  2* (pass|pass by|fly by|go by|go past|fly past) (to|on) the {side} (side|) of {plain_object}
  7* ({go_by}|go round) {plain_object}(,|) (so that it is|so that it stays|so it ends up|while it stays|such that it lies|keeping it|leaving it|with it|so that it is|so it stays|and keep it|keep it|so it's|and have it|so that it passes) (on|to|off) your {other_side} (||side)
  3* (keep|leave|have|put|with|keeping|leaving) {plain_object} (on|to) your {other_side} (side|) (as you pass|as you go by|and go past|while passing|when you pass it|and fly past it|)
  ({go_by}|go round) {plain_object}(,|:| -) ({side} side|keep {side}|stay {side}|go {side}|{side}|{side} side {rather} {other_side}|on the {other_side} {sorry} the {side})
  ({go} {to}|{find}|{reach}) {plain_object} {and} {go_by} it on (the|its) {side}
  (take the {side} side (of|past|around)|{side} side of|{side} of|{side} around) {plain_object} (and keep going|and carry on past|and go past it|, fly past)
  2* ({plain_object} (should|must|will) (pass|be|stay|go by|end up)|let {plain_object} (pass|go by|slide by|slip past)) (on|to|down) your {other_side} (side|) (||as you pass|as you go by)
  (take|choose|pick|use|find) (the|a) ({side}-hand (way|route|path|side)|(way|route|path|line) (to the|on the|) {side}) (of|round|around|past) {plain_object}|give {plain_object} a (wide|) berth (on|to) the {side}|(to get past|to pass|when you pass|passing) {plain_object}, (go|keep|stay|bear|veer) {side}|{plain_object} is in (the|your) way(,|.|:) (go round|pass|dodge|go by) (it|) (on the|to the|) {side}
pass: |
  8* (pass|pass|go past|fly past|go by|fly by|head past|continue past|carry on past|go straight past|keep going past|get past|move past|go beyond|cruise past|past|proceed past|fly on past|travel past|straight past|pass by|go on by|leave behind|zip by|overtake|go forward past) ({the} {simple}|{the} {simple}|{the} {ranked})
  (go|keep going|fly|head|continue) (straight|ahead|forward|on) (until|till) (you pass|you're past|you have passed|you've gone by|you are beyond) {the} {simple}
  ((fly|go|pass) (over|above|over the top of) {the} {simple}|{go_by} {the} {simple} on (either|any|whichever) side|leave {the} {simple} behind (you|))
  (go|fly|carry on|continue|press on|head out) (straight|on|ahead|) (until|till) {the} {simple} is behind you|(put|get) {the} {simple} behind you|(go|fly) (alongside and past|on beyond|out beyond|along past|straight by) {the} {simple}
turn_off: "((turn|turn|turn|go|head|bear|swing|veer|turn to the|cut|break|bank|hook|peel off) {side}|(take|make|hang|do) a {side} (turn||))"
at: at|at|at|at|by|when you reach|when you get to|once you reach|on reaching|as you reach|when you hit|near|once you're at|just before|after|in front of|upon reaching|when you come to
corner: |
  7* {turn_off} {at} {the} {simple}
  2* ({side}|{side} turn|a {side}) at {the} {simple}
  3* (at|at|when you reach|when you get to|once you reach|on reaching|once at|when you come to) {the} {simple}(,|) {turn_off}
  2* ({go} {to}|{reach}|keep going until) {the} {simple} (and|and|, and|where you) (turn {side}|(take|make|hang) a {side}|go {side}) (||there)
  {the} {simple} (is where you|marks where you|is your cue to) {turn_off}|(round|corner) {side} at {the} {simple}|(change course|change direction|alter course) to the {side} at {the} {simple}|use {the} {simple} as your corner and {turn_off}
through: through|through|through|through|thru|straight through|right through|clean through|through the middle of|through the centre of|through the center of|in through|cleanly through
an_opening: |
  14* {object_with_opening}
  {the} ({hue}|) {door}
traverse: |
  10* ({go}|{go}|pass|pass|shoot|slip|thread|punch|duck|squeeze|dive|race|jump|thread your way|) {through} {an_opening} (||||||and stop|to the other side|and out the other side|without touching it|and stop behind it|, dead centre|from the front|, don't clip it|and hover beyond it)
  3* (traverse|thread|cross|clear|shoot|take|run|do|enter|transit|negotiate|penetrate|thread the needle on) {object_with_opening}
  3* ({go} {to}|{find}|line up with|line up on|aim for|{reach}) {an_opening} {and} (go|fly|pass|shoot|head|slip) (straight|right||) (through|thru) (it|it|)
  {an_opening}(:|,| -|?) ((go|fly|pass) through (it|)|through it)
  (go|fly) (in|into) {object_with_opening} and (out the other side|come out the back|out again)
  (your (route|path|way) (goes|leads|runs|is)|the way is|make a run|do a fly-through|thread yourself|take a line|find your way|exit|make a pass) {through} {an_opening}|(get|put) {object_with_opening} behind you by (flying|going) through it|(let|have) {object_with_opening} pass around you|(fly|go) (in one side of|into one side of) {object_with_opening} and out the other
betwixt: between|between|between|between|in between|through the gap between|right between|straight between|through the space between|down the middle between|low between|midway between|through the middle of
between: |
  10* ({go}|{go}|pass|pass|slip|squeeze|thread|shoot|sneak|weave|duck|thread your way|) {betwixt} (the|the|the two|the 2|those|those two|the pair of|both|both of the|two) {plurals} (||||||and stop|to the other side|without touching them|, not over them|, stay low|, below their tops|ahead|and out the far side)
  3* ({go}|pass|slip|squeeze) {betwixt} {the} {simple} and {anchor}
  2* (split|thread|shoot the gap between|take the gap between|go through|fly through|aim for the gap between|bisect|use the gap between|thread the needle between|go thru) the (two|pair of|2|) {plurals}
  2* (({go} to|{find}|line up with) the (two|pair of|) {plurals} {and}|(there are|see the|you see those|) (two|2) {plurals}(,|.|?|:)) (go|fly|pass|slip|squeeze) (between them|in between|through the gap|through the middle|between|between the two)
  (your (route|path|way) (goes|leads|runs|lies|is)|make a pass|find the gap|aim for the space|take the opening|take the way|the gap you want is|run the gap) between the (two|) {plurals}(||and fly through|and go through it)|(treat|use) the (two|) {plurals} as (a gate|goalposts|a doorway|gateposts) (and go through|and fly through|)|(pass|fly through|go through) with (one of the {plurals}|a {hue} {noun}) on (each|either) side|the (two|) {plurals} (form|make) a (gate|gap|doorway)(.|,|:) (go|fly) through (it|)
a_surface: "{object_with_surface}"
gently: "|||||||||gently|softly|carefully|slowly|smoothly|nice and easy|safely"
land_on: |
  12* {gently} {land} (on|on|on|on|on|onto|on top of|at|in the middle of|in the centre of|upon|atop|right on) {a_surface} {gently}
  4* ({go} {to}|{find}|{reach}|get above|hover over|line up over) {a_surface} {and} ({land}|{land}|come down|descend) (on it|there|on top|on top of it|onto it) {gently}
  2* ({go} {to}|{find}|{reach}) {the} ({hue}|{hue}|) ({pad}|{pad}|{table}) {and} {land}
  2* (come down|descend|drop|get down|go down|drop down|lower yourself|bring it down|bring her down|down|sink|park|come to rest|rest|plop down|plonk it|finish|stick the landing|end the flight) (on|onto|on top of) {a_surface}
  ({a_surface}(:|,| -|?|.) {land} (on it|there)|(your|the) landing (spot|site|target) is {a_surface}|{a_surface} is where you land|land {simple_with_pad}|use {a_surface} (to land|for landing|as your landing spot))
  not {plain_object_as_nothing}(,|.|;) {land} on {a_surface}
  2* {land} ({+place_beside}(next to|beside|by|near|alongside|close to)|{place}|{length_as_distance} from) {object}
  (in|go to|go into) {named_aisle}(,| and) {land} on the {simple_with_pad}
  2* (finish|end up|end your flight|come to rest|be|finish up|get) (on the ground|landed|with a landing|with a touchdown|parked|sitting|resting|with your skids|down)(,|) on {a_surface}
  (put|plant|get|rest|set) your (skids|feet|legs|gear|wheels) (down|) on {a_surface}|(make|have) {a_surface} your (landing spot|landing site|resting place|perch)|(I want|I need|give me|let's see|attempt|go for|come in for) a (soft|gentle|) (landing|touchdown) on {a_surface}|(bring|lower|ease|guide|drop) (the drone|the aircraft|yourself|it) (gently|down|) (onto|to rest on|in to land on) {a_surface}
line: "{+kind_lane}(line|line|line|line|lane|lane|stripe|marking|path|floor line|tape|track|trail|route|strip|floor marking|painted line|guide line|floor tape|markings|paint|walkway)"
a_line: |
  14* {the} {hue} {line} (||||on the floor|on the ground|below you|painted on the floor)
  the {line} (|on the floor)
  the {line} (painted|marked|drawn|that is|that's) (in|) {color}
  the {hue} {line} {rather} the {color_as_nothing} (one|)
to_its_end: "|||||to the end|to its end|all the way|until it ends|till it stops|to where it ends|round the corners|, corners and all|and stop at the end|wherever it goes|from start to finish|as far as it goes|until it runs out|, don't cut corners|to the finish|end to end"
follow_line: |
  10* (follow|follow|follow|follow|track|trace|{go} along|stay on|stick to|keep to|stay over|ride|hug|fly over|fly|take|run|stay above|{go} down|along|keep following|trail|shadow|retrace) {a_line} {to_its_end}
  2* ({find}|{go} to|get on|pick up|join|get over) {a_line} {and} (follow|track|trace|stay on|fly along) it {to_its_end}
  ({go} to the end of {a_line}|see where {a_line} (goes|leads|ends)|let {a_line} (guide|lead) you|{a_line}(:|,| -|?) follow it|follow (the|) {color}{+kind_lane})
  (your (route|path|way|course) is|the way is marked by|navigate by|steer by|be guided by|go wherever you're led by|copy the course of|keep above|fly the length of|walk the length of|match every turn of) {a_line} {to_its_end}|keep {a_line} (beneath|under|below) you {to_its_end}|{a_line} (is your route|shows the way|marks your path)(|. Follow it|: fly it)
trail: |
  6* follow
  5* track|trail|tail|shadow|escort|accompany|stay with|stick with|keep up with|go after|chase|pursue|stay behind|keep following|stay on|stick to|tag along with|go with|keep pace with|fly behind|keep tabs on|keep track of|stalk|lock on to|don't lose|stay close to|walk with|fly along with|keep on|follow behind|follow along with|stay on the heels of|never lose sight of|keep an eye on|start following|hang behind|do not lose
wherever: "||||||||wherever they go|as they walk|around|around the warehouse|from behind|, don't lose them|and don't lose sight of them|and keep them in view|at a safe distance|everywhere|through the aisles|closely|, even round corners|until I say stop|, keep them in frame|on their rounds|, not the other one|, don't mix them up|wherever he goes|and stay behind her"
followed: |
  14* {person}
  ({the} ({hue}|) {forklift}|(me|him|her|them){+kind_worker})
follow: |
  12* {trail} {followed} {wherever}
  2* {trail} {followed}(,|) (for {time_as_seconds}|(at|from|at a distance of|staying|keeping|keep|stay) {length_as_distance} (|behind|back|behind them)|for {time_as_seconds} at {length_as_distance})
  (stay|keep|fly) {length_as_distance} behind {person} (as they walk|wherever they go|and follow)
  3* ({find}|{go} to|lock on to|catch up with) {person} {and} {trail} {them} {wherever}
  ({person}(:|,| -|?|.) {trail} {them}|(wherever|where) {person} goes(,|) (follow|you go|go too|go with them)|don't let {person} (out of your sight|get away)|be the shadow of {person}|keep {person} in (view|sight|frame) (as they walk|and follow|wherever they go))
  (go wherever|go where|move when) {person} (goes|does|walks|moves)|(match|keep) (pace|step) with {person} {wherever}|(be|act as|play) (an escort|a shadow|escort|a tail) (for|to|on) {person}|(stay|keep|remain) (a few steps|a few metres|close|just|right) behind {person} {wherever}|{person} is (your subject|the one to follow|who you follow|your lead|leading)(|. Stay with {them}|: keep up)|let {person} lead (you|the way)|(film|record|watch|monitor) {person} (as they walk|on the move|wherever they go|and keep up)
again: |
  {+kind_same}({+verb_circle}{orbit} it {orbit_how}|{+verb_circle}(do|fly) {laps} {round} it|{+verb_land}{land} on (it|top of it|that)|{+verb_go_to}({go} (back|) to it|return to it|{stop} {place} it|approach it|{stop} {near} it)|{+verb_retreat}{+direction_back}(back away|back off|move away|retreat) from it|{+verb_bypass}{+direction_side}pass it on the {side}|{+verb_pass}(go|fly) past it|{+verb_traverse}(go|fly) (back|) through it (again|)|{+verb_turn}(turn to face|face) it)
