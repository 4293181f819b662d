# The network sees only a quantity's sort, and not its size or unit, so few of each are needed here.
figure: |
  6* 1|2|3|4|5|6|8|10|12
  5* 0.5|1.5|2.5|3.5|0.8|1.2|2.2|.75|4,5
amount: |
  11* {figure}
  2* one|two|three|four|five|six|ten
  two and a half|one point five|twenty
length: |
  9* {amount} (metres|meters|m|metre|meter)
  3* {figure}m
  3* ({amount}( ft| feet| foot| yards| inches)|(30|50|120|250)(cm| cm| centimetres| centimeters))
  a metre|a meter|half a metre|half a meter|a foot|a couple of metres|a couple feet|a metre and a half|a few metres|a few feet|several meters
loose_length: |
  8* {length}
  ({amount}|{amount}|{amount}|(20|36|70.9) in)
roughly: "|||||||||||about|exactly|roughly|around|approx|like|just|another|some|~|precisely|maybe|approximately|a good"
distance: |
  24* {roughly} {length_as_distance}
  2* {loose_length_as_distance}
  {length_as_distance} (or so|exactly|more|further|ish)
  ({length} {sorry} {loose_length_as_distance}|{length_as_distance} {rather} {loose_length})
a_bit: |
  3* {+distance_little}(a bit|a little|a little bit|a short way|some|somewhat|a step|a short distance|a wee bit|a little way|a bit more)
  2* {+distance_tiny}(slightly|a tad|a touch|a hair|a smidge|a tiny bit|just a touch|a fraction|a notch)
  {+distance_far}(a lot|a long way|quite far|a good distance|a fair way)
degree_count: 10|15|20|30|45|45|60|90|90|90|120|135|180|180|270|360|ninety|forty-five|one eighty|thirty|a hundred and twenty
degrees: |
  8* {degree_count}( degrees| degrees| degrees| deg|deg|°|°| degs| degree)
  1.57 (rad|radians)
  3* 30|45|60|90|90|120|135|180|270|360
fraction: half|half|a half|a quarter|a quarter|quarter|three quarters|three-quarters|1/2|1/4|3/4|two thirds|one quarter|one half|0.5|0.75
count: |
  4* 2|3|4|5|two|three|four|1.5|1.4|1.2|1.8|2.5|one and a half|a couple of|two and a half|1,5
  one|1
time: |
  10* ({amount}|15|20|30|45|60|thirty|fifteen) (seconds|seconds|seconds|s|sec|secs)
  3* {figure}(s|s|sec)
  a minute|half a minute|2 minutes|1 min|a few seconds|a couple of seconds|90 seconds
  (1|one|5|ten) second
speed: |
  8* (0.3|0.5|0.65|0.8|1|1.2|1.5|2)( m/s| m/s|m/s| metres a second| meters per second| metre per second| mps)
  3* (2|2.7|3.6|5)( km/h| kph| mph|km/h| ft/s| knots)|(50|80) cm/s
loose_speed: |
  6* {speed}
  0.5|0.8|1|1.5|2
energy: "({figure}|12.4)( Wh|wh| watt-hours| kJ| mWh)|(20|30|50)(%| percent)"
letter: A|A|B|C|D|E|F|G|H|J|K|L|M|N
