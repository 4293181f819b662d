# Noun phrases. See training/language/grammar.py for the notation.
the: |
  14* the
  that
  (this|a|that there|your)
color: |
  {+color_red}(red|red|red|red|red|red|red|red|red|crimson|scarlet|reddish|dark red|bright red|cherry red|maroon|ruby|burgundy)
  {+color_orange}(orange|orange|orange|orange|orange|orange|orange|orange|amber|tangerine|orangey|bright orange)
  {+color_yellow}(yellow|yellow|yellow|yellow|yellow|yellow|yellow|yellow|gold|golden|lemon|yellowish|bright yellow|mustard)
  {+color_green}(green|green|green|green|green|green|green|green|green|lime|emerald|olive|greenish|dark green|light green|lime green)
  {+color_blue}(blue|blue|blue|blue|blue|blue|blue|blue|blue|navy|azure|cobalt|bluish|dark blue|light blue|navy blue|sky blue|cyan)
  {+color_purple}(purple|purple|purple|purple|purple|purple|violet|violet|violet|lilac|lavender|mauve|magenta|purplish|plum)
  {+color_white}(white|white|white|white|white|white|white|white|ivory|cream|whitish|off-white|snow white)
  {+color_black}(black|black|black|black|black|black|black|black|jet black|charcoal|dark|blackish)
hue: |
  30* {color}
  {color}(-coloured|-colored|-painted| colour)
adjective: |
  old|new|plastic|metal|steel|wooden|empty|full|dirty|shiny|rusty|dented|heavy|spare|round|square|lone|nice|damn|stupid|same|standing|visible|nearby|battered|industrial|upright|other|painted|bright|single
noun: |
  5* {drum}
  4* {cone}
  4* {crate}
  3* {pillar}
  3* {bin}
  2* {forklift}
  2* {table}
  2* {ladder}
  2* {pallet}
  {pad}
  {opening}
  {bollard}
  {door}
  {extinguisher}
  {first_aid_box}
  {chair}
  {toolbox}
  {broom}
  {trolley}
  {vague_noun}
vague_noun: |
  {+kind_thing}(thing|thing|object|item|thingy|target|marker|obstacle|whatsit)
drum: "{+kind_drum}(drum|drum|drum|drum|barrel|barrel|barrel|oil drum|steel drum|oil barrel|keg|cask|fuel drum|canister|chemical drum|cylinder)"
cone: "{+kind_cone}(cone|cone|cone|cone|cone|traffic cone|traffic cone|safety cone|road cone|pylon|marker cone|warning cone|witch's hat)"
crate: "{+kind_crate}(crate|crate|crate|crate|crate|storage crate|shipping crate|box|box|container|cargo box|packing case|tote|cube|carton|storage box)"
pallet: "{+kind_pallet}(pallet|pallet|pallet|pallet|plastic pallet|skid|skid|palette|shipping pallet|wooden pallet)"
forklift: "{+kind_forklift}(forklift|forklift|forklift|forklift|forklift truck|lift truck|fork lift|fork truck|truck|fork-lift|reach truck|FLT|vehicle|loader)"
table: "{+kind_table}(table|table|table|table|workbench|workbench|work table|bench|desk|work bench|worktop|tabletop|workstation|counter)"
pad: "{+kind_pad}(pad|pad|pad|pad|landing pad|landing pad|helipad|helipad|landing spot|landing zone|mat|platform|landing platform|landing mat|LZ|heli pad|launch pad|landing area)"
hoop: "{+kind_hoop}(hoop|hoop|hoop|hoop|ring|ring|ring|hula hoop|round gate|racing hoop)"
gate: "{+kind_gate}(gate|gate|gate|gate|frame|frame|square gate|square frame|arch|race gate|gateway|window|archway|portal)"
opening: |
  {hoop}
  {gate}
surface: |
  7* {pad}
  4* {table}
  {noun}
pillar: "{+kind_pillar}(pillar|pillar|pillar|pillar|column|column|column|support column|concrete pillar|pole|stanchion|support)"
bollard: "{+kind_bollard}(bollard|bollard|bollard|post|post|safety post|guard post|barrier post)"
bin: "{+kind_bin}(bin|bin|bin|bin|bin|wheelie bin|trash can|waste bin|rubbish bin|garbage can|dustbin|trash bin|dumpster|trashcan|recycling bin|wastebasket|garbage bin|trash)"
door: "{+kind_door}(door|door|door|door|doorway|doorway|exit|fire door|exit door|fire exit|entrance|emergency exit)"
extinguisher: "{+kind_extinguisher}(fire extinguisher|extinguisher|extinguisher|fire bottle|fire extinguisher)"
first_aid_box: "{+kind_first_aid_box}(first-aid box|first-aid kit|first aid kit|medical kit|med kit|medkit|first aid|first aid station|medicine cabinet|emergency kit|medical box|medical supplies)"
ladder: "{+kind_ladder}(ladder|ladder|ladder|stepladder|stepladder|step ladder|steps|step stool|folding ladder)"
chair: "{+kind_chair}(chair|chair|chair|seat|seat|stool|office chair|armchair)"
toolbox: "{+kind_toolbox}(toolbox|toolbox|tool chest|tool chest|tool cabinet|tool box|toolkit|tool kit|tools|tool cart|tool case)"
broom: "{+kind_broom}(broom|broom|broom|push broom|brush|sweeping brush|broomstick|mop|sweeper)"
trolley: "{+kind_trolley}(trolley|trolley|trolley|cart|cart|platform cart|handcart|dolly|hand truck|push cart|wagon|flatbed|platform truck)"
plural: |
  3* {+kind_cone}(cones|cones|traffic cones|safety cones|pylons)
  3* {+kind_drum}(drums|drums|barrels|barrels|oil drums|steel drums|kegs)
  3* {+kind_pillar}(pillars|pillars|columns|columns|poles)
  3* {+kind_crate}(crates|crates|boxes|storage crates|shipping crates|containers)
  ({+kind_bin}(bins|trash cans|wheelie bins)|{+kind_bollard}(bollards|posts)|{+kind_table}(tables|benches)|{+kind_chair}chairs|{+kind_ladder}ladders|{+kind_forklift}forklifts|{+kind_pallet}pallets|{+kind_trolley}(trolleys|carts)|{+kind_thing}(things|objects|ones))
plurals: |
  5* {hue} {plural}
  {plural}
unknown_noun: |
  giraffe|elephant|cat|dog|horse|cow|bird|pigeon|lion|tiger|monkey|penguin|rabbit|mouse|snake|fish|sheep|duck|bear|dinosaur|dragon|unicorn|spider|chicken|goat|shark|zebra|frog
  piano|sofa|couch|bed|fridge|television|lamp|mirror|clock|toilet|sink|bathtub|oven|microwave|kettle|toaster|wardrobe|bookcase|carpet|curtain|pillow|vase|painting|guitar|violin|candle|fan|heater|radiator
  car|bus|bicycle|motorbike|train|boat|ship|airplane|helicopter|tractor|tank|submarine|rocket|taxi|ambulance|scooter|skateboard|spaceship|crane|bulldozer|canoe
  tree|bush|flower|mountain|river|lake|beach|ocean|forest|cloud|moon|sun|rainbow|volcano|island|hill|rock|pond|waterfall|cactus|garden|field|cave|planet|star
  house|church|castle|tower|bridge|school|hospital|airport|supermarket|restaurant|kitchen|bathroom|bedroom|cafeteria|library|bank|stadium|pub|museum|fountain|statue|swimming pool|car park|lighthouse|tent|pyramid|office|roof|chimney|garage
  banana|apple|pizza|sandwich|cake|burger|coffee|beer|carrot|potato|cheese|cookie|pumpkin|egg|bottle|cup|teapot|spoon|plate|watermelon|sausage
  laptop|phone|computer|printer|keyboard|book|umbrella|balloon|ball|football|teddy bear|wallet|keys|suitcase|newspaper|flag|robot|snowman|ghost|alien|trampoline|vending machine|coffee machine|washing machine|conveyor belt|treasure|sword|kite|christmas tree|mailbox|billboard|elevator|staircase|generator|aquarium
unknown: "{+kind_other}{unknown_noun}"
digit: 1|2|2|3|4|4|5|6|7|8|9
tag: |
  9* {digit}
  2* one|two|three|four|five|six|seven|eight|nine
  10|11|12|15|20
marked: |
  5* (marked|numbered|labelled|labeled|tagged|with the number|with number) {tag_as_print}
  5* (number|no.|no|#|#|nr|num) {tag_as_print}
  (with|that has|showing|bearing|carrying|displaying|having) (a|the|the number|a big|the digit|the label|the tag|tag|label|) {tag_as_print} (on it|on the side|written on it|printed on it|on its card|on|)
  (that says|which says|that reads|saying|marked with a|marked as|labelled as|marked with the number|marked number|whose number is|whose tag says|whose label reads|id|tag) {tag_as_print}
  (marked|labelled|that says|with) "{tag_as_print}"
ordinal: |
  4* first|second|second|third|third|fourth|fifth
  3* 1st|2nd|2nd|3rd|3rd|4th|5th|6th
nearest: nearest|nearest|closest|closest|nearer|closer
farthest: farthest|furthest|farthest|furthest|most distant|further|farther
landmark: |
  4* {the} {noun}
  3* {the} {hue} {noun}
  3* {the} {noun} {marked}
  2* {noun} {tag_as_print}
  ({the} (worker|person|man|woman){+kind_worker}|(number|no.|#) {tag_as_print}{+kind_thing}|the one {marked}{+kind_thing})
anchor: "{landmark_as_anchor_with_any_noun}"
any_noun: |
  2* {forklift}
  {ladder}
  3* ({drum}|{crate}|{bin}|{drum}|{crate}|{bin}|{cone}|{pillar}|{table}|{pallet}|{pad}|{door}|{chair}|{trolley}|{toolbox}|{opening}|{bollard}|{extinguisher})
that_is: "|||that is|that's|which is|standing|you see|that you see|sitting|you can see|located"
head: |
  2* {noun}
  {hue} {noun}
simple: |
  16* {hue} {noun}
  5* {noun}
  {adjective} {hue} {noun}
  ({hue} {adjective}|{adjective}) {noun}
  3* {noun} {marked}
  ({noun} (that is|that's|which is|painted|coloured|in) {color}|(number|no.|#) {tag_as_print} {noun}|{hue} {noun} {marked})
ranked: |
  2* {+relation_nearest}{nearest} {head}
  2* {+relation_farthest}({farthest}|far|{farthest}) {head}
  {+relation_nearest}{head} {that_is} {nearest} (to you|to you|you|to the drone|to here|to the start|to me|by|)
  {+relation_farthest}{head} {that_is} {farthest} (from you|from you|away|off|away from you|from here|from the drone|back|out)
  2* {+relation_handmost}({hand}most|{hand}most|{hand}-most|{hand}|{hand}-hand|far {hand}|furthest {hand}) {head}
  {+relation_handmost}{head} {that_is} (furthest|farthest|most|all the way|further) (to your|to the|on the|over to the|) {hand}
  {+relation_middle}((middle|central|centre|center) {head}|{head} {that_is} in the (middle|centre|center))
  2* {+relation_tallest}(tallest|biggest|largest|tallest|biggest|largest|tall|big|large|taller|bigger|larger|huge) {head}
  2* {+relation_shortest}(shortest|smallest|shortest|smallest|littlest|tiniest|short|small|little|shorter|smaller|tiny) {head}
  2* {+relation_highest}{head} (with|that has|showing|bearing|marked with|with) the (highest|largest|biggest|greatest|top|max|higher|bigger) (number|number|number|no.|#|num|tag|label|digit|id) (on it|||)
  2* {+relation_lowest}{head} (with|that has|showing|bearing|marked with|with) the (lowest|smallest|least|min|lowest|lower|smaller) (number|number|number|no.|#|num|tag|label|digit|id) (on it|||)
  ({+relation_highest}(highest|largest|top)|{+relation_lowest}(lowest|smallest))(-numbered| numbered| number) {noun}
  3* {noun} (that is not|that isn't|which is not|that's not|that isnt|which isn't|thats not|not painted|that ain't|that is anything but|of any colour but|that is not coloured) {color_as_notcolor}
  (non-|not-|non ){color_as_notcolor} {noun}
  {ordinal_as_ordinal} ({+relation_nearest}{nearest}|{+relation_farthest}{farthest}|{+relation_tallest}(tallest|biggest)|{+relation_shortest}(smallest|shortest)|{+relation_handmost}{hand}most) {head}
related: |
  4* {+relation_nearest}{head} {that_is} (nearest|nearest to|closest to|closest to|closest|nearer to|closer to|next to|beside|by|near|right next to|adjacent to|close to) {anchor}
  4* {+relation_farthest}{head} {that_is} (farthest|furthest|farthest away|furthest away|most distant|further|far) from {anchor}
  4* {+relation_hand_of}{head} {that_is} (to the|on the|to the|on the|just|) {hand} (side|||) of {anchor}
  2* {+relation_behind}{head} {that_is} (behind|behind|beyond|at the back of|hidden behind|in back of) {anchor}
  ({+relation_nearest}{nearest} {head} to|{+relation_farthest}{farthest} {head} from) {anchor}
counted: |
  6* {+relation_handmost}{ordinal_as_ordinal} {head} (from|from|from|counting from|starting from|in from|starting on|counted from|along from|on) (the|the|the|your|) {hand} (|||||end|side|in the row|of the row|hand side)
  {+relation_handmost}{head} {that_is} {ordinal_as_ordinal} from (the|your|) {hand}
  {+relation_handmost}{head}(,|) (number|no.|#|in position|) {tag_as_ordinal} (from|counting from) (the|) {hand}
  {+relation_handmost}{ordinal_as_ordinal}(-| )from(-| )(the |){hand} {head}
  {+relation_handmost}({ordinal_as_ordinal} {head} (counting|going|reading|) (from|) {hand} to {other_hand}|last {head} (on|to) the {hand}|{head} at the {hand} end (of the row|))
barrier: |
  pallets|stacked pallets|poles|fence|chains|hanging chains|hanging sheet|tarpaulin|net|barrier|tarp|netting|sheet|obstacle|obstruction|banner|curtain|stack of pallets|mesh|blockage|wall|racks|shelves|corner
whereabouts: |
  4* (behind|beyond|behind|beyond|past|on the other side of|on the far side of|that is behind|hidden behind) the {barrier}
  5* (in|in|in|down|inside|over in|that's in|somewhere in|from) {named_aisle}
  4* {+here_yes}(in|in|in|down|along|up) (this aisle|the aisle ahead|this aisle|the aisle ahead|the aisle in front of you|this row|the aisle|the aisle in front|the current aisle|the aisle you're facing)
  4* (ahead|over there|in front of you|that you see|up ahead|you can see|in view|on the floor|behind you|across the hall|in the corner|by the wall|there|in the distance|at the back|in the warehouse|straight ahead|i mentioned)
unsided: |
  14* {simple}
  5* {ranked}
  4* {related}
  4* {simple} {whereabouts}
described: |
  14* {unsided}
  2* {counted}
  {+relation_handmost}{head} {that_is} (on|on|on|to|over on|at) (the|your|the far) {hand} (|||side|hand side)
plain_object: |
  20* {the} {unsided}
  2* {noun} (||||number|#|no.) {tag_as_print}
  {picked}
object: |
  20* {the} {described}
  2* {noun} (||||number|#|no.) {tag_as_print}
  2* {picked}
rather: |
  2* , not
  rather than|instead of|and not|but not|- not|not
sorry: |
  , (no|no wait|sorry|oops|wait|I mean|sorry I mean|no sorry|actually|make that|no make that|actually no|er|scratch that|correction|or rather|sorry I meant|actually make it|wait no|my bad)(,|)
  (...|-|.) (no|no wait|sorry|oops|I mean|I meant|actually|make that|actually make that|correction:)(,|)
picked: |
  3* the {hue} {noun} {rather} the {color_as_nothing} (one|one|{noun_as_nothing}|)
  the {head} {rather} the {head_as_nothing}
  2* the {color_as_nothing} {noun} {sorry} the {color} (one|one|)
  the {head_as_nothing} {sorry} the {hue} {noun}
  {noun} {tag} {sorry} (number|) {tag_as_print}
  {noun} {tag_as_print} {rather} (number|) {tag}
  2* the {noun}(,| -|:|.) not the {color_as_nothing} (one|)(,|, but| but|;) the {color} (one|)
  the {noun}(,| -|:|.) the {color} one
  3* (the|any|a|the other|whichever) {noun}(,|) (but not|not|except|other than|apart from|besides|just not|except for) (the {color_as_notcolor} one|the {color_as_notcolor}|{color_as_notcolor})
  any {noun} but (the {color_as_notcolor} one|{color_as_notcolor})
  2* (whichever|whatever) {head} is ({+relation_nearest}{nearest}|{+relation_farthest}{farthest} (away|)|{+relation_tallest}(tallest|biggest|largest)|{+relation_shortest}(shortest|smallest)|{+relation_handmost}(furthest|most) (to the|) {hand}|not {color_as_notcolor}|{+relation_nearest}{nearest} to {anchor}|{+relation_farthest}{farthest} from {anchor})
  (whichever|whatever) {noun} has the ({+relation_highest}(highest|biggest|largest)|{+relation_lowest}(lowest|smallest)) number
  the ({+relation_nearest}{nearest}|{+relation_farthest}{farthest}|{+relation_tallest}(tallest|biggest|taller)|{+relation_shortest}(shortest|smallest)|{+relation_handmost}({hand}most|{hand} one)|{+relation_middle}middle one) of the (two|three|) {plurals}
  3* {+kind_one}the ({color} one|{color} one|{color} one|one {marked}|one that isn't {color_as_notcolor}|{+relation_handmost}({hand} one|one on the {hand})|{+relation_nearest}{nearest} one|{+relation_farthest}{farthest} one|{+relation_tallest}(big|tall|tallest) one|{+relation_shortest}(small|short|smallest) one)
  (something|anything|whatever is) {color}{+kind_thing}
  {+kind_one}(number|no.|#) {tag_as_print}
loading_door: |
  {+kind_loading_door}(loading door|loading door|dock door|door|door|door|loading dock|loading bay door|roller door|shutter|bay door|loading bay) (|||number|#|no.) {tag_as_print}
  {+kind_loading_door}(door|loading door) (|number|#) {tag_as_print}
  {+kind_loading_door}the ((loading door|dock door|door|roller door|shutter) {marked}|(number|no.) {tag_as_print} (loading door|door)|loading door|loading dock)
sign: |
  3* {+kind_aisle_sign}(|||the entrance of|the start of|the sign for|the mouth of) (aisle|aisle|row) {letter_as_print}
  {+kind_aisle_sign}the (aisle sign|aisle {letter_as_print} sign|sign (marked|that says) {letter_as_print})
  {+kind_bay_sign}the (bay sign|sign (for|of) bay {tag_as_print}|bay {tag_as_print} sign)

# People
person_noun: "{+kind_worker}(worker|worker|worker|worker|worker|person|person|person|guy|guy|man|woman|lady|bloke|employee|dude|colleague|operator|picker|fella|staff member|chap|girl|technician|one|human|supervisor|labourer|coworker|individual|someone)"
headwear: "{color_as_headwear} (helmet|helmet|hard hat|hard hat|safety helmet|cap|cap|baseball cap|hat|hat|hardhat|headgear|lid|beanie)"
upper: "{color_as_upper} (vest|vest|safety vest|hi-vis vest|jacket|jacket|work jacket|shirt|shirt|T-shirt|top|coat|hi-vis|hi viz|tee|tshirt|jumper|hoodie|sweater|high-vis|bib|waistcoat)"
lower: "{color_as_lower} (trousers|trousers|pants|pants|work trousers|shorts|shorts|jeans|bottoms|slacks|work pants)"
small_gear: "({color_as_nothing} (boots|shoes|gloves|backpack|trainers|tool belt|rucksack|sneakers)|clipboard|radio|beard|glasses)"
plus: "(and|and|and|and|,|and the|and a|with|with a|with the|, with|+|&|plus|)"
clothes: |
  5* ({headwear}|{upper}|{lower})
  6* ({headwear} {plus} {upper}|{upper} {plus} {headwear}|{headwear} {plus} {lower}|{lower} {plus} {headwear}|{upper} {plus} {lower}|{lower} {plus} {upper})
  4* ({headwear}, {upper} {plus} {lower}|{headwear}, {lower} {plus} {upper}|{upper}, {headwear} {plus} {lower}|{upper}, {lower} {plus} {headwear}|{lower}, {upper} {plus} {headwear}|{lower}, {headwear} {plus} {upper})
  ({headwear}|{upper}|{lower}) {plus} {small_gear}
  4* {upper} {marked}
wearing: in|in|with|with|wearing|wearing|dressed in|who is wearing|who's wearing|who has|that has|who's got|sporting|w/
worker: |
  18* {person_noun} {wearing} (the|the|the|a|) {clothes}
  2* {clothes} {person_noun}
  {person_noun}(,|:| -) {clothes}
  {person_noun} (in|wearing|dressed in) {color_as_upper}
  2* {person_noun} ({marked}|(wearing|with|in) (number|bib|vest|vest number|bib number|#) {tag_as_print}|with (a|the number|) {tag_as_print} on (their|his|her|the) (back|vest|bib|shirt)|{tag_as_print})
  ({person_noun}|{+relation_nearest}{nearest} {person_noun}|{+relation_handmost}{person_noun} on the {hand}|{person_noun} (ahead|in front of you|walking by))
  {person_noun} {wearing} the {clothes} {rather} the (one in the|guy with the|) {clothes_as_nothing} (one|)
  {person_noun} whose ((helmet|hat|cap) is {color_as_headwear}|(vest|jacket|shirt|top) is {color_as_upper}|(trousers|pants|shorts) are {color_as_lower})
person: |
  14* {the} {worker}
  {+kind_worker}(whoever is|whoever's|someone|somebody|anyone) (wearing|in) (the|a|) {clothes}
  {+kind_worker}(the|) {clothes}
  {+kind_worker}(worker|person) (number|#|no.|) {tag_as_print}
them: them|them|him|her

# Things by their use. Each completes "something to ...".
use: |
  2* {+kind_extinguisher}(put out a fire|fight flames with|deal with a small blaze|put out (the|a) (fire|flames|blaze) (with|)|(fight|tackle|douse|extinguish|stop|smother) (a|the) (fire|blaze|flames)|use (on|in|in case of) a fire|spray on something burning)
  2* {+kind_first_aid_box}(treat a cut|patch up an injury|bandage a wound|(treat|dress|clean|bandage|patch up) (a|my|his) (wound|cut|burn|graze|injury|hand|sprain)|stop (the|) bleeding|help (an injured worker|someone who is hurt)|get (a plaster|bandages|a band-aid|painkillers) from|give first aid (with|))
  2* {+kind_ladder}(climb up on|reach a high shelf|change a light bulb from|(reach|get to|get at|get up to) (the top shelf|the ceiling|something high up|high places|the lights|the top of the rack)|climb (on|up|)|stand on (to reach up high|)|get up high (with|)|change a (bulb|lightbulb))
  2* {+kind_chair}(sit on|sit down and rest on|sit (down|in|down on|)|(rest|take the weight off) my (legs|feet) (on|)|take a seat (on|)|have a sit down (on|)|take a load off)
  2* {+kind_toolbox}(keep spanners in|get a screwdriver from|(keep|store|put|find) (tools|wrenches|my tools|screwdrivers|hammers|pliers) in|(get|grab|borrow) (a hammer|a wrench|a spanner|pliers|a drill|tools) from|(tighten|undo) a (bolt|screw|nut) (with|)|(fix|repair) (a machine|things) (with|))
  2* {+kind_broom}(sweep the floor|sweep up dust|sweep (up|with|up with)|(sweep|brush|clean) up (the|some|this) (mess|dirt|dust|broken glass|sawdust|debris|crumbs) (with|)|(clean|tidy|sweep) the floor (with|))
  2* {+kind_bin}(throw rubbish in|put waste in|get rid of litter|(throw|toss|chuck|put|dump|drop) (my|the|this|some|) (trash|garbage|rubbish|litter|waste|wrappers|junk|scraps) (in|into|away|away in|out)|dispose of (waste|trash|rubbish|this)|throw (this|things|stuff) away (in|))
  2* {+kind_trolley}(push parcels around on|wheel boxes about by hand|(wheel|push|roll|cart|move|carry|transport|haul) (some|the|heavy|) (boxes|parcels|packages|goods|stuff|cartons) (around|about|around on|on|by hand|across the floor|with))
  ({+kind_forklift}(lift a heavy load|raise a pallet onto a rack|(lift|raise|load|unload) (pallets|a pallet|heavy loads|a lorry) (with|))|{+kind_drum}(store oil in|keep a lot of liquid in|(store|hold|keep) (fuel|chemicals|liquids|oil) (in|))|{+kind_cone}(mark a hazard with|warn people off a spill|(mark|cordon off|block off) (a spill|a wet floor|an area)))
  ({+kind_table}(lay out paperwork on|eat lunch at|(work|write|eat) (on|at)|put my laptop on)|{+kind_door}(leave the building by|get outside through|(get out|exit|leave) (by|through|of here)))
purpose: |
  {+kind_extinguisher}(putting out fires|fighting fires|a fire|firefighting|fire safety|putting out a blaze|fires)
  {+kind_first_aid_box}(treating (cuts|wounds|injuries)|a (cut|wound|burn|injury|bleeding finger)|injuries|medical emergencies|patching someone up)
  {+kind_ladder}(climbing|reaching (high shelves|high places|the ceiling|up high)|getting up high|changing light bulbs|working at height)
  {+kind_chair}(sitting|sitting on|sitting down|resting my legs)
  {+kind_toolbox}((storing|keeping|holding) (tools|spanners|wrenches)|repairs|fixing things|tightening bolts)
  {+kind_broom}(sweeping|sweeping (up|the floor)|cleaning (up|the floor|up dust)|tidying the floor)
  {+kind_bin}(rubbish|trash|garbage|litter|waste|throwing (trash|things|rubbish) away|waste disposal)
  {+kind_trolley}((moving|carrying|wheeling|pushing|transporting|hauling) (boxes|parcels|packages|goods|stuff) (around|about|))
need: |
  {+kind_extinguisher}(there's a fire|something is on fire|fire!|something's burning|I smell smoke|the bin has caught fire|we've got flames here|a small fire has started)
  {+kind_first_aid_box}((I|someone|he|a worker) (cut|hurt|burnt|injured) (my|their|his) (hand|finger|leg|arm|knee)|I'm (bleeding|hurt|injured)|someone (is bleeding|got hurt|is injured)|I need a (bandage|plaster|band-aid))
  {+kind_ladder}(I can't reach (the top shelf|that high|the light)|it's too high (for me|to reach)|the bulb needs changing|I need to get up high)
  {+kind_chair}(my (legs|feet) (are tired|hurt|ache)|I'm tired of standing|I (want|need) to sit (down|)|I need a rest)
  {+kind_toolbox}(I need (a|my) (wrench|spanner|screwdriver|hammer|drill)|this (bolt|screw) is loose|I need (pliers|some tools))
  {+kind_broom}(the floor is (dirty|dusty|filthy|a mess)|there's (dust|dirt|sawdust|broken glass) (everywhere|on the floor)|the floor needs (sweeping|a sweep))
  {+kind_bin}(I('ve got| have) (some|) (rubbish|trash|garbage|litter|an empty wrapper) (to get rid of|to throw away|here)|this needs throwing (away|out))
  {+kind_trolley}(these (boxes|parcels) are too heavy to carry|I have (a lot of|some) (boxes|parcels|packages) to move)
useful: |
  6* (something|something|something|anything|an object|a thing|the thing|somewhere|a place|some equipment|what I need|whatever I need) to {use}
  3* (something|the thing|the object|what|whatever|anything|the item|the equipment) (I can use to|you would use to|that is used to|one uses to|you'd use to|people use to|I could|I can|we can|you can|that lets me|that would help me|that can|you'd|you|used to|needed to|we use to) {use}
  2* (something|the thing|anything|what we use|the thing used|equipment|something good|the stuff) for {purpose}
