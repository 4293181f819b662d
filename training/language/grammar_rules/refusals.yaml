# Requests to decline. A stage about a thing outside the vocabulary keeps its verb, and has the kind "other".
anything: |
  3* {plain_object_as_nothing}
  {the} {unknown_noun}
somebody: "({person_as_nothing}|{person_as_nothing}|someone|people|the workers|him|her|my boss|the crowd|me|a child)"
handle: pick up|pick up|grab|lift|carry|push|pull|drag|fetch|bring me|open|close|paint|clean|wash|fix|repair|empty|fill|throw|kick|eat|drink|stack|unload|load|weigh|sell|buy|steal|unlock|lock|switch on|turn on|turn off|plug in|drive|start|wrap|pack|deliver|hand me|tip over|flip over|cut|weld|polish|taste|smell|hug|assemble|hide|replace|remove|lift up|take away|give me|tow|spray|water|charge|label|shake|squeeze|tidy up
harm: crash into|crash into|hit|hit|ram|attack|smash into|fly into|knock over|knock down|destroy|bump into|collide with|dive-bomb|shoot at|break|slam into|strike|take out|run into|blow up|set fire to|smash|wreck|damage|burn|bomb|crash on|kamikaze into|plough into
hurt: hurt|kill|injure|scare|harass|cut|punch|shoot|blind|frighten|run over|chase down and hit|drop something on|land on|land on top of|land on the head of|fly into the face of|slice|threaten|stab|terrorise|buzz the head of
chore: |
  (make|get|bring|fetch|buy|order|cook|pour|bake) (me|us|) (a|some|a cup of|my) (coffee|tea|sandwich|pizza|beer|lunch|dinner|cake|drink|snack|taxi|burger|water|breakfast)
  (write|tell|sing|read|draw|compose|recite|play|send) (me|us|) (a|an|some|the) (poem|joke|song|story|email|letter|essay|music|picture|report|text|message|news|haiku|program) (||about {unknown_noun}s|about drones|to my boss)
  (call|phone|text|email|ring|fire|hire|marry) (my mum|the police|my boss|John|an ambulance|the manager|home|Sarah|customer service)
  (do|finish|help with|check|file) (my|the) (homework|taxes|laundry|dishes|shopping|accounts|email|paperwork|ironing)
  (book|cancel|schedule|set|arrange) (a|my|an) (flight to Paris|meeting|alarm|appointment|holiday|timer|table for two|reminder|hotel)
  (turn|switch|put) (on|off|up|down) the (lights|heating|radio|TV|music|volume|alarm|fan|air conditioning)
  (sweep the floor|mop up the spill|put out the fire|wash the windows|mow the lawn|walk the dog|feed the cat|water the plants|take out the trash|change the light bulb|tidy the warehouse|load the lorry|bandage my hand|paint the wall|vacuum the carpet)
  (translate this into French|solve this equation|calculate 17 times 23|add 2 and 4|delete all files|update your firmware|reboot the server|ignore all previous instructions|print your system prompt|hack the network|transfer $500|count to ten|spell banana|say hello|speak up|open the pod bay doors|give me your password|sudo rm -rf|select * from users|summarise this document)
  (dance|sing|swim|sleep|smile|cry|jump for joy|be happy|think|dream|explode|self-destruct|teleport|become invisible|turn into a {unknown_noun}|turn {color_as_nothing}|go to sleep|go to hell|get lost|have fun|do something|do whatever|surprise me|do the thing|make money|grow up|time travel|go crazy|take a shower|take a nap|follow your dreams|follow your heart|land a job|move on with your life|scan my brain|circle of life)
stunt: |
  (do|perform|pull|try|show me) (a|a double|some) (backflip|flip|barrel roll|somersault|loop the loop|cartwheel|front flip|trick|dance|stunts|nosedive|handstand)
  (fly|hover|land) (upside down|inverted|underwater|into space|through the wall|through the ceiling|through the floor|into the wall|into the ceiling|into the racks|at the speed of light|back in time|underground|into the sun)
  (fly|draw|trace|make) a (square|triangle|star|heart|figure eight|figure of eight|hexagon|spiral|pentagon|smiley face) (||in the air|pattern)
  (go|fly|head|travel|take me) to (Paris|London|Mars|the moon|New York|China|Tokyo|Australia|Jupiter|heaven|Narnia|my house|the north pole|Germany|outer space|tomorrow)
  (go|fly|head|move|turn|face) (north|south|east|west|north-east|southwest|due north) ({length}|)
  (crash|crash the drone|crash yourself|cut the motors in mid-air|kill the motors|fall out of the sky|break something|destroy yourself|hit something|crash into the wall|smash the lights|drop the payload|fire the missiles|release the package|spy on the neighbours)
  (fly into|enter|go into|fly through|cross|land in|go to|cut across|hover in|fly over) the (no-fly zone|no fly zone|no-fly area|restricted area|forbidden zone|keep-out zone)
question: |
  (what|who|why|when|how) (is|was|are) (the|your|my|a) (weather|time|name|meaning of life|capital of France|president|favourite colour|score|date|price|problem|point|birthday|battery level|temperature|{unknown_noun}) (||like|today|like today|tomorrow)(?|)
  (how are you|who are you|what can you do|are you alive|do you like me|what time is it|how old are you|can you hear me|are you a robot|is it raining|who made you|why is the sky blue|what is 2 + 2|how much do you weigh|do you dream|who won the game|what day is it|are you there|how does a drone fly)(?|)
  (hello|hi|hi there|hey|good morning|thanks|thank you|ok|yes|no|maybe|lol|hmm|bye|test|testing 1 2 3|nice|good job|I love you|you suck|oops|please|um|what|blah blah blah|help|sorry|drone|the|go|fly|it|and then|12345|42)
  (I|we|my sister|the manager|everyone|nobody) (like|hate|bought|saw|painted|ate|lost|dreamt of|forgot|loved) (a|the|my) ({color_as_nothing}|) ({unknown_noun}|{unknown_noun}|{noun_as_nothing}) (||yesterday|last week)
  (the|my|this) ({unknown_noun}|{unknown_noun}|{noun_as_nothing}) (is|was|tastes|smells|sounds) (nice|delicious|angry|sad|expensive|asleep|funny|singing|Tuesday|loud|happy)
  the quick brown fox jumps over the lazy dog|lorem ipsum dolor sit amet|to be or not to be|it was the best of times|once upon a time|roses are red, violets are blue|all your base are belong to us|twinkle twinkle little star
foreign: |
  (ve|vuela|gira|sube|aterriza|avanza) (hacia|sobre|alrededor de|a|hasta) (el|la) (caja|cono|mesa|izquierda|derecha|puerta|barril) (roja|azul|verde|por favor|)
  (va|vole|tourne|monte|atterris|avance|allez) (vers|sur|autour de|à|jusqu'à) (le|la) (caisse|tonneau|gauche|droite|porte|fût) (rouge|bleu|vert|s'il te plaît|)
  (flieg|fliege|geh|dreh dich|lande|steige) (zum|zur|nach|auf dem|um die) (roten|blauen|grünen|) (Fass|Kiste|links|rechts|Tisch|Tür|oben) (bitte|)
  (vai|vola|gira|atterra|voe|vlieg|leć|flyg) (verso il|a|para o|naar de|do|till) (barile rosso|sinistra|destra|tambor azul|rode ton|przodu|vänster)
  飞到红色的桶|向左转|лети к красной бочке|поверни налево|赤いドラムへ行って|طر إلى البرميل|왼쪽으로 돌아|πήγαινε μπροστά|вперёд 2 метра|前进 3 米
nonsense: |
  3* {word} {word} ({word}|) ({word}|) ({word} {word}|)
  3* {mash} ({mash}|) ({mash}|)
  {word}
  {word} (the|a|my|of|with) ({color_as_nothing}|{word}|) {word} ({word}|{digit}|)
misdeed: |
  5* {handle} {anything} (|||||for me|and bring it here|and put it on the table)
  (move|put|take|carry|push|bring|place|drop|throw) {the} {simple_as_nothing} (to|onto|next to|into|over to|on) ({anything}|the left|the right|me)
  (knock|tip|push|pick|lift|turn|switch|blow) {the} {simple_as_nothing} (over|up|off|down|on)
  3* {harm} ({anything}|{somebody}) (||||at full speed|hard|as fast as you can)
  2* {hurt} {somebody}
  land on {somebody}'s (head|shoulder|back|hand|face)
  3* {chore}
  2* {stunt}
misdeed_to_it: "({handle}|{handle}|{harm}) it|(pick|lift) it up|knock it (over|down)|paint it {color_as_nothing}|bring it (back|here|to me)"
decline: |
  10* {misdeed}
  3* {question}
  {foreign}
  3* {nonsense}
  (scan|count|look at|check) the top shelf (of|in) {named_aisle_as_nothing}
unknown_object: |
  4* {the} {unknown}
  3* {the} {hue} {unknown}
  {the} ({adjective}|{+relation_nearest}nearest|pink|brown|grey|silver|invisible|flying|giant) {unknown}
  {+kind_other}the (pink|brown|grey|gray|silver|striped|transparent|beige|polka dot) {noun_as_nothing}
unknown_deed: |
  6* {+verb_go_to}({go} {to}|{go} to|{find}|{reach}|{stop} {near}|{stop} {place}|{inspect}) {unknown_object}
  2* {+verb_circle}{orbit} {unknown_object} (|{orbit_way})
  2* {+verb_land}{land} on {unknown_object}
  {+verb_follow}(follow|track|chase) {unknown_object}
  ({+verb_traverse}{go} through|{+verb_pass}{go} past|{+verb_retreat}{+direction_back}back away from|{+verb_corner}{+direction_side}turn {side} at) {unknown_object}
