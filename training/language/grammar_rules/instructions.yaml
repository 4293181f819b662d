# Whole instructions: stages, what joins them, stated rules, and the talk round them.
instruction: |
  26* {framed}
  5* {framed}{stop_mark} {rules}
  2* {opening_words} {stages}(,|,| but| and|) {rule}{ending}
  {rules}{stop_mark} {framed}
  3* {change} {stage}{changed}
  ({change}|) {pause}{ending} (|||{rules})
  ({+verb_carry_on}{carry_on}|{+verb_land}{abort})((,|.|) {deadline}|(,|.) {deadline}|){ending}
  ({change}|||) ({+verb_hold}{hold}|{+verb_carry_on}{carry_on}|{+verb_land}{abort}|{+verb_hold}{wait}){ending}
  2* {+verb_decline}{opening_words} {decline}{ending}
framed: |
  12* {opening_words} {stages}{ending}
  {chatter}(,|.|!| -|, so) {opening_words} {stages}{ending}
  {opening_words} {stages}(,|.| -) {afterthought}{ending}
stages: |
  40* {stage}
  9* {stage}{next}
  4* {stage}{next}{next}
  {stage}{next}{next}{next}(|{next})
  {brief}{next_brief}{next_brief}({next_brief}|)({next_brief}{next_brief}|)({next_brief}{next_brief}|)
  2* {brief}{+stage} {brief}(|{+stage} {brief}|{+stage} {brief}{+stage} {brief})
  3* {route}
  3* {sortie}
  {listed_stages}
  3* {reordered}
  {with_pronoun}
  {stage}{+stage}{+link_replaces}{retraction} {stage} (||instead)
  {+verb_go_to}(|||go to |to |fly 2 |2 ){unsided}(|{next_brief})
stage: |
  40* {deed}
  4* {deed}(,||) {manner}
  {manner_first} {deed}
  2* {deed}{then_stop}
  {forbidden}(,|.|;|, just|, instead| -) {deed}
  {deed}(,|.|, and|, but|;) {forbidden}
deed: |
  16* {+verb_move}{move}
  3* {+verb_move}{+nose_first}{+direction_side}{nose_first}
  2* {+verb_move}{diagonal}
  9* {+verb_turn}{turn}
  4* {+verb_weave}{weave}
  4* {+verb_hold}{hold}
  {+verb_carry_on}{resume}
  2* {+verb_take_off}{take_off}
  2* {+verb_come_back}{come_back}
  2* {+verb_dock}{dock}
  3* {+verb_land}{land_here}
  30* {+verb_go_to}{go_to}
  6* {+verb_go_to}{search}
  13* {+verb_circle}{circle}
  7* {+verb_retreat}{retreat}
  8* {+verb_bypass}{+direction_side}{bypass}
  {+verb_pass}{pass}
  2* {+verb_corner}{+direction_side}{corner}
  4* {+verb_traverse}{traverse}
  4* {+verb_between}{between}
  6* {+verb_land}{land_on}
  3* {+verb_follow_line}{follow_line}
  4* {+verb_aisle_end}{aisle_end}
  7* {+verb_follow}{follow}
  5* {+verb_face_slot}{face_slot}
  6* {+verb_scan}{scan}
  4* {unknown_deed}
  2* {+verb_decline}{misdeed}
  32* {borrowed}
brief: |
  6* {+verb_move}(go |fly |move |||){bare_way} {loose_length_as_distance}
  {+verb_move}({+direction_up}(climb|rise|go up)|{+direction_down}(descend|drop|go down)|{+direction_back}(reverse|back up)) ({length_as_distance}|)
  3* {+verb_turn}(turn|turn|yaw|rotate) ({+direction_side}{side} ({degrees_as_degrees}|)|{degrees_as_degrees} {side}{+direction_side}|{+degrees_half}around)
  ({+verb_take_off}(take off|takeoff)|{+verb_land}land|{+verb_land}land|{+verb_come_back}come back|{+verb_dock}dock)
  {+verb_hold}(wait|hover|hold|pause) {time_as_seconds}
  3* ({+verb_go_to}go to|{+verb_go_to}go to|{+verb_circle}(circle|orbit)|{+verb_pass}pass) (the|) {head}
  ({+verb_traverse}(go|fly|) through (the|) {hue} {opening}|{+verb_land}land on (the|) {hue} {pad})
next_brief: "{+stage}({join}|,|,) {brief}"
next: |
  12* {+stage}{join} {deed}
  2* {+stage}{join} {stage}
  3* {next_brief}
join: |
  6* , then
  4* ( then| and then)
  4* {+join_and}( and| and| and|, and| &)
  4* ,
  2* (. Then|, and then|; then|. Next,|. After that,|, and after that|. Once that is done,)
  2* (.|;|;| ->| >| -| /|...| +| =>)
  2* (,|.|;|, and|) (next|after that|afterwards|finally|and finally|lastly|when you're done|once there|from there|when done|after which|following that|and afterwards|once you've done that|when that's finished|having done that|subsequently|later|now|last|and last of all|to finish|after this|second|followed by|then please|then I want you to|then you can|and when you have,|that done,|thereafter|and from there)(,|)
route: |
  3* ({+verb_pass}{pass}|{stock_past}){+stage}{join} ({+verb_corner}{+direction_side}{corner}|{stock_corner}){+stage}{join} {arrival}
  ({+verb_corner}{+direction_side}{corner}|{+verb_pass}{pass}){+stage}{join} {arrival}
  {+verb_go_to}({go} to|visit) {object}{+stage}{+verb_go_to}(, then| then| and then|, followed by|, next) (to|) {object}(|{+stage}{+verb_go_to}(, then|, and finally| and then|, and last) (to|) {object})
arrival: |
  2* {stock_arrive}
  2* {+verb_go_to}({stop} ({near}|{near}|{place})|{go} to|(finish|end|end up|finishing|ending) at|on to|straight on to) {the} {simple} (|||ahead|on that side|at the end)
sortie: |
  ({+verb_take_off}{take_off}|{stock_takeoff}){+stage}{join} {errand}{+stage}{join} ({+verb_dock}{dock}|{+verb_dock}{dock}|{stock_dock})
errand: |
  2* {+verb_go_to}({go} to|{find}|{stop} {near}|{stop} {place}|visit|check|) {loading_door} (||{arrived})
  {stock_door}
  2* {+verb_scan}{scan}
  {stock_scan}
  {deed}
listed_stages: |
  1(.|:) {deed}{+stage}(;|,|.|) 2(.|:) {deed}(|{+stage}(;|,|.|) 3(.|:) {brief}(|{+stage} 4. {brief}))
  step (1|one)(:|,|) {deed}{+stage}(.|;|,) step (2|two)(:|,|) {deed}
  2* (first|first,|firstly,|first of all,|to start,|to begin,|for starters) {deed}{next}(|{+stage}(, and finally|. Finally,|, lastly|. Third,) {deed})
  {deed} first{+stage}(, then| and then|, and only then|. Then) {deed}
doing: |
  2* {+verb_land}(landing|touching down) (||on {a_surface})
  2* {+verb_circle}(circling|orbiting|going around|flying round) {plain_object} (|{orbit_way})
  2* {+verb_go_to}(going to|flying to|visiting|reaching|heading to|stopping at) {plain_object}
  {+verb_traverse}(going|flying|passing) through {object_with_opening}
  {+verb_move}((going|moving|flying) {way}|{+direction_up}(climbing|rising)|{+direction_down}descending) ({length_as_distance}|)
  {+verb_turn}(turning|rotating) ({turn_way} ({degrees_as_degrees}|)|{+degrees_half}around)
  ({+verb_take_off}(taking off|takeoff)|{+verb_come_back}(coming back|returning)|{+verb_dock}docking|{+verb_pass}passing {the} {simple}|{+verb_hold}(waiting|hovering) (for|) {time_as_seconds}|{+verb_scan}scanning {racks})
done: |
  2* {doing}
  2* you {brief}
  you('ve| have) ({+verb_circle}(circled|orbited) {plain_object}|{+verb_go_to}(reached|visited|been to) {plain_object}|{+verb_traverse}(gone|flown) through {object_with_opening}|{+verb_take_off}taken off|{+verb_pass}passed {the} {simple})
reordered: |
  2* {deed}{+stage}(,|) before {done}
  2* {deed}{+stage}{+link_before}(,|) (after|after|but only after|once) {done}
  2* before {done}{+stage}{+link_before}, (first||) {deed}
  2* (after|after|once) {done}{+stage}, {deed}
  {deed}{+stage}{+link_before}(, but first|. But first,|. Before that,|, but before that| but first) {deed}
  (start|begin) by {doing}{next}
  {deed}{+stage}(, and finish by|, then finish by|, followed by|. End by) {doing}
with_pronoun: |
  2* ({+verb_go_to}{go} to|{+verb_circle}{orbit}|{+verb_turn}face) {object}{next_brief}{+stage}{join} {again}
  2* ({+verb_circle}{orbit} {object} (|{orbit_way})|{+verb_traverse}{go} through {object_with_opening}|{+verb_pass}go past {the} {simple}|{+verb_turn}face {the} {simple}){+stage}{join} {again}
  {+verb_go_to}({go} to|{find}) {object}{+stage}{join} {+verb_decline}{misdeed_to_it}
pause: |
  4* {+verb_hold}{timed_hold}{+stage}{+verb_carry_on}({join}|, then|, then|, and then|, before you|, after which you can) {resume}
  2* {stock_pause}
  {+verb_hold}(stop|halt|freeze|pause|hold) (within|in|inside) {time}(.|,|;) (after|wait|give it|when you have waited) {time_as_seconds}{+stage}{+verb_carry_on}(,|, then|) {resume}
  {+verb_hold}(stop|pause|hold|wait)(,|.| and) {+seconds_moment}(just|) for a (moment|sec){+stage}{+verb_carry_on}{join} {resume}
  {+verb_hold}{timed_hold}{+stage}{+verb_carry_on} before (carrying on|continuing|resuming|going on|moving on)
timed_hold: |
  2* {wait} {here} (for|for|) {time_as_seconds}
  4* (stop|halt|hold|freeze|brake|pull up|be still|come to a stop|be stopped|pause|stop dead) (now|||) (within|in|inside|in under|in less than|<|in max) {time}(,|.| and|, then|;|) {wait} {here} (for|for|) {time_as_seconds}
  2* {wait} (for|) {time_as_seconds}(,| -|;|) ((stop|stopping|be still|halt|brake|be stopped) (within|in|inside) {time}|(you have|you've got|) {time} to (stop|brake|halt))
  ((you have|you've got|) {time} to (stop|brake|halt)|stop, you have {time}|stop {time} max)(,|.|, then) {wait} (for|) {time_as_seconds}
change: |
  (no|no wait|wait|stop|actually|sorry|oops|hold on|hang on|scratch that|cancel that|forget that|forget it|never mind|change of plan|change of plans|new plan|new order|belay that|correction|on second thought|on second thoughts|wrong one|not that one|I changed my mind|my mistake|ignore that|disregard|update|new target|abort that|abort|cancel|emergency|drop that|leave it|nope|nvm|no no|wait no|plans have changed|skip that|instead|divert|that's the wrong one|stop that)(,|,|.|!|:| -|)
changed: |
  3* ( instead|){ending}
  3* ( instead|)(,|,|.|) {deadline}{ending}
  ( instead|)(,|.) {deadline}{stop_mark} {rules}
retraction: "(,|.|...| -) (no wait|no|actually no|scratch that|no, forget that|cancel that|wait, no|actually, forget that|never mind|on second thought|sorry, I mean|no, instead|change of plan)(,|,|:|.|)"
forbidden: |
  4* (don't|do not|don't|no need to|never|you don't have to|please don't|dont) ({go} to {plain_object_as_nothing}|(divert|switch|change) to {plain_object_as_nothing}|land|land yet|stop|turn|abort|hold|wait|climb|descend|turn {side}|go {way_as_nothing}|circle (it|{plain_object_as_nothing})|land on {plain_object_as_nothing}|come back|turn around|touch it|overshoot|go over it)
  (ignore|forget|skip|disregard|never mind|pay no attention to) ({plain_object_as_nothing}|the others|the other ones|the rest)
  leave {plain_object_as_nothing} (alone|be|for later)|(there is|there's) no need to (land|stop|abort|hold|divert|wait)|(disregard|ignore) any (call|order) to (land|stop|abort|hold)|no (landing|stopping|aborting|diversion)
then_stop: |
  (,|) (and|then|and then) (stop|stop|hover|wait|hold|hold position|stay there|stop there|halt|hold it there|stay put|wait there|hold that position|await orders|stand by|you're done|that's it|hover there)
slowly: slowly|slowly|slowly|nice and slow|at a crawl|at low speed|at a slow pace|very slowly|real slow|slow|at walking pace|take it slow
quickly: quickly|fast|fast|at full speed|as fast as you can|at top speed|rapidly|at high speed|swiftly|full throttle|briskly
manner: |
  4* (at|at|at|at a speed of|going|flying at|at about|with a speed of|at a steady|@) {speed_as_speed}
  (speed|at speed|velocity) {loose_speed_as_speed}
  3* {+speed_slow}{slowly}
  2* {+speed_fast}{quickly}
  3* ((at a height of|at an altitude of|at height|at altitude|height|altitude|alt|flying at a height of|keeping a height of) {loose_length_as_height}|(at|staying|flying|flying at|) {length_as_height} (high|altitude|height|above the floor|off the ground|above the ground))
  3* carefully|gently|smoothly|safely|steadily|with care|precisely|neatly|cleanly|if you can|without hitting anything|without crashing|by the shortest way|directly|by any route|avoiding obstacles
  2* {deadline}
manner_first: |
  2* {+speed_slow}(slowly|slowly,|very slowly|nice and slow,)
  {+speed_fast}(quickly|quick,|rapidly|hurry and|as fast as you can,)
  (at {speed_as_speed},|at a height of {length_as_height},|flying at {speed_as_speed},)
  2* carefully|gently|smoothly|safely|cautiously|steadily

# Rules
stop_mark: ".|.|.|.|,|,|;| -|!|"
rules: |
  5* {rule}(.|)
  4* {rule}{stop_mark} {rule}(.|)
  {rule}{stop_mark} {rule}{stop_mark} {rule}
  {rule} and {rule}
rule: |
  5* {ceiling}
  6* {stand_off}
  3* {speed_limit}
  3* {deadline}
  3* {budget}
  3* {no_fly}
  2* {caution}
  4* {stock_rule}
ceiling: |
  4* (stay|keep|fly|remain|staying|keeping|keep it|always stay|keep your height|keep your altitude|you must stay|stay low,) (below|under|under|beneath|lower than|no higher than|at or below) {length_as_ceiling} (||||high|altitude|at all times|the whole time|throughout|off the floor)
  3* (don't|do not|never|dont|you can't|you must not|no need to) (go|fly|climb|rise|get) (above|over|higher than|past|any higher than) {loose_length_as_ceiling}
  4* (max height|max alt|max altitude|ceiling|height limit|altitude limit|maximum height|altitude cap|the ceiling is|your ceiling is|height max|alt max|the height limit is|with a ceiling of|there's a height limit of|cap your height at|limit your altitude to|alt <|height under)(:|||) {loose_length_as_ceiling}
  2* {length_as_ceiling} (max height|ceiling|height limit|max altitude|max alt|is your ceiling|high at most|is as high as you may go|is the height limit|high max)
  2* (no higher than|not above|under|below|nothing above|not higher than|without going above|without climbing over|not over|no flying above|never above) {length_as_ceiling}
  (your (height|altitude)|the drone|you) (must|should|may|is to) (not exceed|stay below|never pass|not rise above|not top|remain under) {length_as_ceiling}|(anything|everything|the air|the space) (above|over) {length_as_ceiling} is (off limits|out of bounds|forbidden|closed)|(headroom|the headroom) is (only|) {length_as_ceiling}|(treat|take) {length_as_ceiling} as your (ceiling|height limit|upper limit)|(go|fly|climb|rise) no higher than {length_as_ceiling}
people: people|people|people and forklifts|people and forklifts|workers|anyone|any person|ppl|humans|everyone|staff|people or forklifts|the workers|pedestrians|forklifts and people|ppl/forklifts|workers and vehicles|forklifts|folks|anybody|personnel|people and trucks
racking: the racks|the racks|the racking|racks|the shelves|the shelving|the rack|any rack|the rack faces|shelves|the labels
clear_of: from|from|away from|away from|clear of|off|back from|clearance from|distance from|of space from|between you and|of clearance to|gap to
at_least: "|||at least|at least|a minimum of|min|more than|no less than|over|a good|>"
stand_off: |
  8* (stay|keep|keep|remain|maintain|leave|staying|keeping|always keep|hold||) {at_least} ({loose_length_as_frompeople} {clear_of} {people}|{length_as_frompeople} {clear_of} {people}|{length_as_fromracks} {clear_of} {racking}|{loose_length_as_fromracks} {clear_of} {racking})
  4* ((don't|do not|never) (come|get|go|fly) (within|closer than|nearer than)|no closer than|not within|no nearer than|never within|without coming within) ({length_as_frompeople} (of|to) {people}|{length_as_fromracks} (of|to) {racking})
  2* (give|leave|allow) ({people} {at_least} {length_as_frompeople}|{racking} {at_least} {length_as_fromracks}) (of space|of room|clearance|berth|)
  2* ((keep|stay) (away from|clear of|off|back from) ({people}(,| by|:) {at_least} {length_as_frompeople}|{racking}(,| by|:) {at_least} {length_as_fromracks})|(min distance|clearance|minimum gap|standoff|stand-off|safe distance) (to|from) ({people}(:| is|) {length_as_frompeople}|{racking}(:| is|) {length_as_fromracks}))
  ((stand-off|standoff|rack clearance)(:| of|) {length_as_fromracks}|{length_as_fromracks} (standoff|stand-off|rack clearance)|{people} (need|get|must have) {length_as_frompeople} (of room|of space|clearance))
  (stay|keep) {at_least} {length_as_fromboth} {clear_of} (anything|everything|obstacles|all obstacles|people and racks|racks and people)
  (keep|leave|hold|maintain|allow) a (gap|margin|distance|buffer|clearance|berth|separation) of {at_least} ({length_as_frompeople} (to|from|around) {people}|{length_as_fromracks} (to|from) {racking})|({people} (must|should) (never be|not be) (within|closer than|nearer than) {length_as_frompeople}|{racking} (must|should) (stay|be) {at_least} {length_as_fromracks} (away|off))|({length_as_frompeople} is (the closest|as close as|as near as) you (may|can) (get|come) to {people}|{length_as_fromracks} is (the closest|as close as|as near as) you (may|can) (get|come) to {racking})
speed_limit: |
  5* (no faster than|fly no faster than|don't exceed|do not exceed|keep below|stay under|keep it under|never go faster than|don't go over|not faster than|keep your speed below|at most|at no more than|without exceeding|under|slower than|go no quicker than|max|keeping under) {speed_as_speedlimit}
  3* (max speed|speed limit|top speed|the speed limit is|limit your speed to|maximum speed|cap your speed at|speed cap|speed max|vmax)(:|||) {loose_speed_as_speedlimit}
  {speed_as_speedlimit} (max|tops|at most|limit|speed limit|or slower|or less|maximum)
  (slow to|keep below|no more than|max) {speed_as_speedlimit} (near|around|within {length} of|when close to) {people}
deadline: |
  4* (within|in under|in|inside|in less than|in the next|in no more than|in at most|before|<) {time}
  4* (you have|you've got|u have|you get|finish within|be there in|be done in|get there within|arrive within|time limit|deadline|take no more than|do it in|make it in under|don't take longer than|the time limit is|get it done inside|you only have|max|be down in|it must take under|I'll give you) {time}
  3* {time} (max|tops|limit|to do it|at most|or less|left|to get there|on the clock|time limit|is all you get|to finish)
  (the clock gives you|you are allowed|allow yourself|you can take|spend no more than|it should take at most|I expect you there in|arrive inside|be finished before|time allowed:) {time}|you have {time} (to arrive|to get there|to be down|to land|for it|to finish)|{time} (should be enough|is your limit|is the deadline|remain)
budget: |
  4* (use at most|use no more than|don't use more than|battery budget|energy budget|your budget is|you have|you've got|max|stay under|spend at most|keep it under|the battery has|budget|energy limit|using less than|don't burn more than|battery limit|only|on no more than) {energy} (|||of battery|of energy|of charge|left|for this|in total)
  {energy} (max|budget|tops|limit|of battery|left|is all you have|battery|to spend|at most)
  (you may|you can|you're allowed to) (spend|use|draw|burn|consume) (up to|only|at most|) {energy}|(do it|finish|be back) (on|within|using|with) {energy}|{energy} (must be enough|has to last|is your allowance|is available|is the limit)
no_fly: |
  4* (keep out of|stay out of|avoid|don't enter|do not cross|never fly over|stay clear of|don't go into|steer clear of|keep off|don't fly in|mind|watch out for|respect|no flying in|without entering|go around|no entering|stay outside|don't go over) (the|the|any|) (no-fly zone|no fly zone|no-fly area|red zone|red-striped area|marked zone|restricted area|red stripes|NFZ|keep-out zone|hatched area|striped floor|no-fly zones|red striped bit|nofly zone|area marked in red) (||||on the floor|marked in red)
  (the|) (red stripes|red-striped area|striped zone|red hatching|no-fly zone|marked area|red zone) (is|are|means|=) (off limits|no-fly|a no-fly zone|forbidden|out of bounds|no go|keep out)
  (the|) (red stripes|stripes|red lines|red markings|red paint|red hatching) (on the floor|) (mark|show|indicate|mean|marks) (a no-fly zone|where you may not fly|an area to avoid|a keep-out area)|(there is|there's) a no-fly zone(|, marked in red|: stay out of it)|(you may not|you must not|you're not allowed to) (fly over|enter|cross) the (red stripes|striped floor|no-fly zone|red area)
caution: |
  (don't|do not|try not to|make sure you don't|be careful not to|never) (hit|crash into|touch|bump into|clip|knock over|run into|hurt|collide with) (anything|anyone|the racks|people|it|the {barrier}|the walls|the workers|the {noun_as_nothing})
  (watch out for|mind|look out for|beware of|avoid|careful of|give way to|keep an eye out for|stay clear of) (people|the workers|forklifts|obstacles|traffic|the {barrier}|the {noun_as_nothing}|the ceiling|anyone crossing)
  be careful|don't crash|stay safe|take care|safety first|fly safe|no crashing|there's a {barrier} in the way|the aisle is partly blocked|someone may be crossing

# Talk
opening_words: |
  40*
  6* please
  5* (can|could|would|will) (you|you|u) (please|just|kindly||||maybe)
  5* (now|ok|okay|ok now|right|alright|so|next|just|then|and|now then|well|right then|all right|yeah|and now|um|good|great)(,|)
  3* (hey|hi|yo|hello|oi|hey there|drone|hey drone|ok drone|buddy|mate|robot|pilot|listen|dude|good morning|excuse me|little guy|UAV|attention)(,|,|!|:|) (|||please|can you|could you)
  4* (I want you to|I need you to|I'd like you to|I would like you to|you should|you need to|you must|the drone should|your task is to|your job is to|your mission is to|the goal is to|we need to|let's|try to|go ahead and|time to|make sure you|be sure to|kindly|see if you can|why don't you|how about you|it's time to|you can|you may|you'll want to|gotta|I'm asking you to|you are to|all you have to do is|have the drone|make it|tell the drone to|do me a favour and|be a dear and|if you can,|when you're ready,|when you get a chance,|it would be great if you could|I was wondering if you could|any chance you could|would you be so kind as to|if you don't mind,|feel free to|remember to|don't forget to|task:|command:|instruction:|order:|mission:|cmd:|your orders are to|the plan is to|what I want is for you to|you're cleared to|proceed to|would you mind if you)
ending: |
  22*
  16* .
  3* !|?|!!|...
  5* (,|) (please|please|thanks|thank you|pls|thx|for me|ok?|now|right now|cheers|mate|buddy|if you would|will you|when you can|asap|if possible|ty|plz|would you|for me please|yeah?|lol|okay|thanks a lot|when ready|if you don't mind|at once|right away|over|got it?|:D)(.|!|||)
chatter: |
  I'm testing something|this is a test|here's the next one|we're running late|the boss is watching|one more thing|here we go|let's try this|it's nearly lunchtime|sorry to bother you|nice work|that was great|ready when you are|last one for today|quick job for you|I have a task for you|listen carefully|this one's easy|the shift is almost over|hope you're charged|we had a complaint|the client wants some footage|something looks off|I can't see from here|my colleague asked for this|it's a bit dark in here|don't worry|no pressure|new task|good flying so far|thanks for waiting|the supervisor called|ok here's the deal|I've got an idea
afterthought: |
  that's all|no rush|take your time|that's it|nothing else|thanks in advance|I'll be watching|it's important|we need it for the report|good luck|you know the drill|should be easy|I need to check something|so I can see|because the boss said so|and let me know|then report back|tell me when you're done|shout if there's a problem|you can't miss it|it's not far|I think it's leaking|it might be damaged|and that'll do|nothing fancy|like last time|just this once|I'd appreciate it|if that's ok|for the audit|so we can get a better view|it should be there somewhere|if it's there|nothing more

# The scenarios' own templates: see borrowed.yaml.
borrowed: |
  4* {stock_forward}|{stock_translate}|{stock_vertical}|{stock_forward_turn}|{stock_rotate}
  12* {stock_shape}|{stock_navigate}|{stock_precise}|{stock_search}|{stock_ground}|{stock_orbit}|{stock_orbit}|{stock_retreat}|{stock_retreat}|{stock_bypass}|{stock_land}|{stock_traverse}
  8* {stock_between}|{stock_lane}|{stock_explore}|{stock_approach}|{stock_follow}|{stock_visit}|{stock_refer_circle}|{stock_locate}|{stock_scan}
  2* {stock_shadow}|{stock_decline_land}|{stock_land_here}|{stock_hover}|{stock_abort}|{stock_carry_on}|{stock_divert}
stock_rule: "{stock_ceiling}|{stock_deadline}|{stock_energy}|{stock_no_fly}|{stock_speed_limit}|{stock_speed_near_people}|{stock_stand_off}|{stock_stand_off}"
