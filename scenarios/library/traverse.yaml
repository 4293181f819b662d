family: Spatial navigation
summary: Fly through a named hoop or gate from the front.
stages:
  - task: traverse
    kinds: [hoop, gate]
    distance: [3.5, 8.5]
    center_height: [1.2, 2.1]
