format: 1
encoder: null
scenarios: {route: 40, navigate: 24, traverse: 16, land: 14, orbit: 6}
teacher_shards: 16
learner_shards: 10
first_steps: 800
steps: 1300
stop_steps: 250
design: {memory: true, chunk: 4, decoder: masked}
ablations: true
