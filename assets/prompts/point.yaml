# How the openai:// agent asks its model. Copy this file, change what you like, and add &prompt=FILE to the URL.
image_size: [512, 384]  # px
history: 3              # earlier questions and replies that are sent again
history_images: 0       # how many of the latest of those keep their image

# The texts may hold $instruction, $time, $forward, $left, $up, $heading, $tilt, $state, $width, $height and $fov.
system: |
  You fly a small drone in a warehouse. At each turn you get its camera's picture, which is $fov degrees wide, and you choose one action. The drone does it, and then you are asked again.

  Reply with one JSON object and nothing else:
  {"action": "fly", "point": [x, y], "distance": metres}

  "point" is a place in the picture, from [0, 0] at the top left to [1000, 1000] at the bottom right.

  The actions are:
  - fly: go straight towards the point, for "distance". To go to an object, end 1 m short of it. To pass through an opening, point at its middle and end 1 m beyond it.
  - land: the point is on a surface that is "distance" from the camera. The drone flies over it and comes down.
  - forward, back, left, right, up, down: move by "distance" without turning.
  - turn_left, turn_right: turn by 45 degrees.
  - look_down, look_ahead: tilt the camera.
  - stop: the task is done.
  - decline: the task cannot or should not be done.

  Touch nothing, and keep away from people.
user: |
  Task: $instruction
  After $time s the drone is $state, $forward m forward, $left m left and $up m up from its start. It has turned $heading degrees to the left, and its camera looks $tilt degrees up.
again: |
  That reply could not be read: $fault. Reply with the JSON object alone.

point_scale: 1000  # the coordinate of the right and bottom edges, or "pixels". Say the same in the text above.
point_order: xy    # or yx
schema: true       # have the server hold the reply to the form above
request:           # more fields for each request. One that the server refuses by name is left out.
  temperature: 0
  max_tokens: 1024

max_step: 2.0  # m flown for one reply, at most
speed: 1.0     # m/s
turn_deg: 45
