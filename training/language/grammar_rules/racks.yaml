# Stages among the racks.
aisle_word: aisle|aisle|aisle|aisle|aisle|aisle|row|row|isle|asile|corridor
named_aisle: |
  20* {aisle_word} {letter_as_aisle}
  (the {letter_as_aisle} aisle|{aisle_word} {digit_as_aisle}|the aisle (marked|labelled|signed) {letter_as_aisle})
this_aisle: this aisle|this aisle|the aisle ahead|the aisle in front of you|the aisle straight ahead|the aisle|this row|the current aisle|the aisle you're facing|the middle aisle|this corridor|the aisle you are in|the centre aisle|the aisle dead ahead|the row in front
some_aisle: |
  4* {this_aisle}
  6* {+direction_side}(the next {aisle_word} (to the|on the|on your|to your|over to the|over on the|) {side}|the {aisle_word} (to the|on the|on your|to your) {side}|the {side}(|-hand) {aisle_word}|the aisle (to the|just|immediately|) {side} of (the one ahead|this one|the one in front|the middle one|the one you're facing)|the (neighbouring|adjacent|first) aisle (on|to) the {side}|one aisle (over|) to the {side})
  2* {named_aisle}
aisle_end: |
  6* {go} (all the way|right|straight|||) (down|down|along|through|up) {some_aisle} (||to the end|to its end|to the far end|all the way|until it ends|till the end|to the back|and stop at the end|as far as it goes|end to end|to the other end|to the very end|to the last rack)
  6* ({go} {to}|{reach}|{stop} at|to|) the (far|other|very|back|opposite|||) end of {some_aisle}
  2* (take|enter|use|go into|turn into|pick) {some_aisle} (|{and} (go|fly|follow it|continue|keep going|run it) (to the end|all the way|to the far end|right to the back)|to the end|all the way down)
  2* (explore|patrol|traverse|run|fly|walk|follow|fly the length of|go the whole length of|run the full length of|cover) {some_aisle} (|to the end|end to end|all the way|to its far end)
  ({some_aisle}(,|:| -) (go to the end|all the way down|to the end|far end|fly down it|fly to its end)|down {some_aisle} (|to the end))
  (see|find out|show me|check) what is at the (far|) end of {some_aisle}|(make|do) (a|one) (run|pass|trip) (down|through|along) {some_aisle} (|to its end)|{some_aisle} is (yours|your route|the one)(:|.|,) (fly it|go down it|take it|run it) (to the end|end to end|)|go as (far|deep) as you can (down|into|along) {some_aisle}|(leave|come out of|exit) {some_aisle} (at|by) its far end
padded: 01|02|03|04|05|07|08|09|10|11|12|14|16|23
bay_number: |
  3* {tag}
  {padded}
bay: |
  6* (bay|bay|location|slot|position|loc|bin location|||) {letter_as_aisle}(-|-|-||| ){padded_as_bay}
  3* (bay|bay|bay number|section|slot) {bay_number_as_bay}(| of| in| in|,| on) {named_aisle}
  3* {named_aisle}(,||) (bay|bay|bay number|section|slot|position|bay #) {bay_number_as_bay}
  ((bay|) {letter_as_aisle}{digit_as_bay}|the {ordinal_as_bay} bay (of|in) {named_aisle}|bay {bay_number_as_bay})
shelf_word: shelf|shelf|shelf|shelf|level|level|level|lvl|lvl|tier|deck|lv
shelf_number: 1|2|2|3|4|4|5|6|one|two|three|four
bare_shelf: |
  3* {ordinal_as_shelf} {shelf_word} (||||up|from the bottom|from the floor)
  2* {+shelf_bottom}(bottom|bottom|lowest|ground|floor|bottom-most) (shelf|shelf|level|tier)
shelf: |
  6* {shelf_word} (||||||number|#|no.) {shelf_number_as_shelf}
  5* the {bare_shelf}
  (L|S|lvl|lv){digit_as_shelf}
view: |
  3* {inspect}
  3* {go} to
  2* {find}
  3* face|show me|point the camera at|stop facing|stop in front of|hover in front of|line up with|get a close look at|look into|what's on|what is in|take me to|park facing|view|aim at|get in front of|see what's at|read the label at
slot: |
  6* {bay}(,||) {shelf}
  4* {shelf} (of|in|at|,|on|) {bay}
  (slot|location|bay||) {letter_as_aisle}-{padded_as_bay}(-|-|/| - ){digit_as_shelf}
  ({bay}|{named_aisle}(,|) {shelf}(,|) bay {bay_number_as_bay})
face_slot: |
  10* {view} {slot} (||||and face it|and look at it|up close|and stop facing it|, face the slot|and point the camera at it|and hold there|, get close|and hover facing it|head on)
  2* {slot} (||, go look|, go there and face it|- check it|, face it)
  2* ({go} to|{find}) {bay} {and} (face|look at|check|stop facing|hover at|show me|inspect|point at|line up with) ({shelf}|its {bare_shelf})
  ({go} to|{find}|enter) {named_aisle}(,| and|, then) (find|face|look at|check|go to) bay {bay_number_as_bay}(,|) {shelf}
  (I need|I want|get me|give me|let me have) (a look at|a view of|eyes on|a close-up of|a picture of|to see) {slot}|(line yourself up|square up|position yourself|hold|come to rest|pull up|take up position|end up) (with|opposite|facing|before|square on to|level with|at) {slot}
shelves_word: shelves|shelves|levels|levels|lvls|shelfs|tiers|shelf|level
shelves: |
  6* {shelf}
  3* {shelves_word} {shelf_number_as_shelf} (and|and|&|+|,) {shelf_number_as_shelf}
  3* {shelves_word} {digit_as_shelf}(-|-| to | through | thru ){digit_as_lastshelf}
  3* the (bottom|lowest|first|lower) {few_shelves_as_shelfcount} (shelves|shelves|levels|tiers)
  2* every shelf|all shelves|all levels|all lvls|each level|all the shelves|top to bottom|every level
  (the {ordinal_as_shelf} and {ordinal_as_shelf} {shelves_word}|{shelves_word} {digit_as_shelf}, {digit_as_shelf} and {digit_as_shelf}|{shelves_word} {listed_as_shelf}|the bottom{+shelf_bottom} and {ordinal_as_shelf} {shelves_word}|{shelf_word} {digit_as_shelf} and {shelf_word} {digit_as_shelf}|(from|) {shelf_word} {digit_as_shelf} (to|up to) ({shelf_word}|) {digit_as_lastshelf})
listed: 1,2|2,3|1,2,3|3,4
few_shelves: two|two|2|2|three|3|four
scanned_aisle: |
  3* {named_aisle}
  {this_aisle}
rack_side: |
  5* ({+direction_left}odd|{+direction_right}even)( bays| bays|-numbered bays| numbered bays| side| numbers|-numbered side| bay numbers| rack| ones)
  4* {+direction_side}({side}(|-hand) (rack|side|side|racks|shelves|racking|face)|(rack|racks|shelves|racking) on (the|your) {side}|rack on the {side} looking towards the higher bays)
both_sides: both sides|both sides|both racks|each side|either side|both faces|left and right|all the racks|the two racks|all bays|odd and even bays|the racks|the whole
racks: |
  4* the {rack_side} (of|of|in) {scanned_aisle}
  3* {scanned_aisle}(,||) (the||) {rack_side} (|||only)
  {rack_side} {scanned_aisle}
  3* {both_sides} (of|of|in) {scanned_aisle}
  2* {scanned_aisle}(,||) {both_sides}
  3* {scanned_aisle}
  (the {rack_side}|the racks|the shelves|{named_aisle} ({+direction_left}(odds|L side)|{+direction_right}(evens|R side)))
scan_verb: |
  7* scan|scan|scan|count|inventory|survey|audit|stocktake|read|stock check|cycle count|catalogue|log|sweep|inventory check|tally
  4* (scan|read|count|check|record|capture|log|photograph|get|grab|collect) (the|all the|every|all|each|) (labels|label|barcodes|codes|tags|stock|QR codes|items|barcode|inventory|pallet labels) (on|in|of|along)
  3* (do|run|take|perform|carry out|start|I need|get me|make) (a stock count|an inventory|a cycle count|a label scan|a scan|a stocktake|stock|a count|an audit|a barcode sweep|inventory|a stock check) (of|of|in|on|for)
scan: |
  7* {scan_verb} {racks}(,|,||:| on| at) {shelves} (||||only)
  5* {scan_verb} {shelves} (of|of|in|on|,|) {racks}
  3* {scan_verb} {racks}
  2* ({go} to|{find}|{go} along|{go} down|enter) {scanned_aisle} {and} {scan_verb} (it|{both_sides}|the {rack_side}|{shelves}|the {rack_side}, {shelves}|{shelves} (of|on) the {rack_side}|{shelves} on both sides)
  ({go} along|{go} down|work along|sweep) {racks}(,| and) (scanning|reading|scan|read|counting) (the labels on|every code on|) {shelves}
  {racks}(,|:|) {shelves}(,|:| -) (scan it|scan|count it|read the labels|scan them all|needs counting|needs a scan)
  (I need|I want|get me|we need) (every|each|all the|the) (label|labels|code|codes|barcodes) (on|from) {shelves} of {racks} (read|scanned|counted||)|(go over|work through|go through|cover|check off|take stock of|note down everything on|make sure you read) {shelves} of {racks}(|, label by label|, reading each code)|(every|each) (label|code) on {shelves} of {racks} (must be|needs to be|should be|has to be) (read|scanned|logged)
