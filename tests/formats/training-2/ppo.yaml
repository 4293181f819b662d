{format: 1, scenario: land, steps: 160000}
