# A third of diffwam's data and first phase, and no readout to speak of: flyproof train diffwam --recipe THIS_FILE
shards: 16
world_steps: 3200
reader_steps: 500
readout_steps: 1
variant_steps: 1
