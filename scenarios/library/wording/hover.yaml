train:
  - "(hold|hover|wait|stay|hold position|hold still|keep still|stay put|pause) (there|where you are|in place|on the spot|) for {seconds}"
  - "(stop|halt) (and wait|and hover|) for {seconds}"
val: ["stand by for {seconds}", "remain where you are for {seconds}"]
test: ["freeze for {seconds}", "keep your position for {seconds}", "don't move for {seconds}"]
typed: ["hold {seconds_short}", "wiat {seconds_short}", "sit tight {seconds_short}", "hang on there for {seconds_short}"]
