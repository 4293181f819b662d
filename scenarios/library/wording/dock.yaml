train:
  - "(return|come back|fly back|go back|head back) to (your pad|base|your dock|the pad you left) and land (on the mark|on its centre), (facing|pointing) (the way you started|as you did at the start|the same way as before)"
  - "(dock|land) (on the mark of|in the centre of) (your own pad|the pad you started from), (facing as you started|with your original heading|heading as at the start)"
  - "(come|go|fly) home and (land|dock|touch down) exactly (where and how you started|as you were parked, on the same heading)"
val:
  - "get back to your pad and set down on the mark, turned as you were at first"
  - "finish on the centre of your home pad, on your starting heading"
test:
  - "make your way back to base and settle on the mark, nose pointing as it did at first"
  - "put the drone back on the middle of its own pad, the same way round as it was"
  - "find your way to the pad you came from, and park dead centre on your first heading"
typed:
  - "rtb, land on the mark same heading"
  - "back to ur pad, dead center, facing like before"
  - "RTH + dock, orig heading"
  - "come bak and land exactly were u started, same way round"
  - "home. on the mark, same yaw"
  - "dock on own pad w/ nose same direction as at start"
