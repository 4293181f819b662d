family: Language
summary: Go to or circle an object that is named by a relation, a comparison or a negation.
typed: 0.3
start: {height: [1.6, 2.4]}
stages:
  - task: one_of
    stages:
      - {task: refer, deed: go, forms: &by_sight [nearness, side, row, range, height, negation]}
      - {task: refer, deed: circle, forms: *by_sight}
      - {task: refer, deed: go, forms: [number, neighbour]}
      - {task: refer, deed: circle, forms: [number, neighbour]}
      - {task: refer, deed: go, forms: [number, neighbour]}
      - {task: refer, deed: circle, forms: [number, neighbour]}
      - {task: refer, deed: go, forms: [number, neighbour]}
      - {task: refer, deed: circle, forms: [number, neighbour]}
