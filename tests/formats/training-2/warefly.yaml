format: 1
scenarios: {approach: 90, follow: 60}
shards: 20
image_size: 160
widths: {word: 96, stem: 48, grid: 64, tokens: 96, text: 96, blocks: 2}
trunk_steps: 6500
reader_steps: 500
episodes: 507
rate: 1
head_steps: 1000
designs:
- {head: flow, history: 1}
- {head: flow, history: 4}
- {head: diffusion, history: 1}
- {head: diffusion, history: 4}
- {head: tokens, history: 1}
- {head: tokens, history: 4}
ship: {head: diffusion, history: 1}
