# The looks of a warehouse. Each warehouse draws one entry of every list, and a value in every range.
# floor, plinth, wall, roof: materials, and the sRGB colours that multiply them. The plinth is the foot of the walls.
# frame: colours of the columns and roof beams.
# goods: what the racks hold.
# brightness: of the light; 1.15 is a well-lit hall.
# warmth: the share of blue that the light lacks, or if negative of red. Beyond 0.2, white passes for yellow.
# unevenness: how much brighter the pools of light are than the rest; the dark patches lose a third as much.
distribution:
  floor: {materials: [concrete], colors: [[0.68, 0.68, 0.67], [0.72, 0.69, 0.63], [0.58, 0.6, 0.62]]}
  plinth: {materials: [precast, blockwork], colors: [[0.7, 0.7, 0.68], [0.3, 0.42, 0.6], [0.42, 0.44, 0.46]]}
  wall: {materials: [ribbed, panels], colors: [[0.88, 0.89, 0.89], [0.86, 0.83, 0.74], [0.7, 0.77, 0.84]]}
  roof: {materials: [ribbed], colors: [[0.85, 0.86, 0.86], [0.66, 0.68, 0.7]]}
  frame: [[0.85, 0.85, 0.85], [0.3, 0.33, 0.37], [0.2, 0.32, 0.55]]
  structure: [truss, portal]
  windows: [skylights, band, none]
  lamps: [strips, panels]
  goods: [cartons, wrapped, boxes, printed]
  brightness: [1.08, 1.22]
  warmth: [-0.04, 0.04]
  unevenness: 0.15
epoxy:
  floor:
    materials: [epoxy]
    colors: [[0.33, 0.5, 0.42], [0.36, 0.47, 0.6], [0.56, 0.33, 0.29], [0.74, 0.75, 0.76], [0.72, 0.65, 0.48]]
  plinth: {materials: [panels, blockwork], colors: [[0.9, 0.9, 0.88], [0.5, 0.53, 0.56], [0.78, 0.68, 0.3]]}
  wall: {materials: [panels], colors: [[0.92, 0.92, 0.9], [0.82, 0.86, 0.88], [0.9, 0.86, 0.76]]}
  roof: {materials: [panels, ribbed], colors: [[0.9, 0.9, 0.9], [0.28, 0.29, 0.32]]}
  frame: [[0.88, 0.88, 0.86], [0.55, 0.18, 0.15], [0.2, 0.22, 0.25]]
  structure: [portal, beams, pitched]
  windows: [band, none, skylights]
  lamps: [panels, strips]
  goods: [printed, wrapped, tanks, cartons]
  brightness: [1.08, 1.22]
  warmth: [-0.06, 0.03]
  unevenness: 0.1
mill:
  floor: {materials: [cracked, pavers], colors: [[0.6, 0.56, 0.5], [0.5, 0.48, 0.46], [0.6, 0.48, 0.4]]}
  plinth: {materials: [brick], colors: [[0.66, 0.64, 0.62], [0.8, 0.78, 0.74]]}
  wall: {materials: [brick], colors: [[0.88, 0.85, 0.8], [0.78, 0.76, 0.74]]}
  roof: {materials: [planks], colors: [[0.5, 0.38, 0.27], [0.75, 0.72, 0.66]]}
  frame: [[0.14, 0.15, 0.16], [0.18, 0.28, 0.24], [0.36, 0.2, 0.15]]
  structure: [pitched, truss, beams]
  windows: [tall]
  lamps: [pendants]
  goods: [sacks, boxes, rolls, bales]
  brightness: [1.0, 1.22]
  warmth: [0.04, 0.14]
  unevenness: 0.4
night:
  floor: {materials: [concrete, cracked, epoxy], colors: [[0.56, 0.56, 0.56], [0.5, 0.52, 0.56], [0.6, 0.56, 0.5]]}
  plinth: {materials: [blockwork, precast], colors: [[0.55, 0.55, 0.54], [0.5, 0.3, 0.26]]}
  wall: {materials: [ribbed], colors: [[0.5, 0.53, 0.57], [0.36, 0.44, 0.54], [0.6, 0.58, 0.5]]}
  roof: {materials: [ribbed], colors: [[0.2, 0.21, 0.24], [0.3, 0.3, 0.3]]}
  frame: [[0.2, 0.21, 0.24], [0.4, 0.24, 0.2]]
  structure: [truss, portal, pitched]
  windows: [none]
  lamps: [pendants, strips]
  goods: [cartons, wrapped, boxes, sacks]
  brightness: [0.7, 0.82]
  warmth: [-0.12, 0.18]
  unevenness: 0.8
blockwork:
  floor: {materials: [concrete, epoxy], colors: [[0.55, 0.55, 0.54], [0.5, 0.36, 0.32], [0.42, 0.45, 0.48]]}
  plinth:
    materials: [blockwork]
    colors: [[0.25, 0.42, 0.35], [0.25, 0.36, 0.56], [0.56, 0.25, 0.22], [0.36, 0.37, 0.4]]
  wall: {materials: [blockwork], colors: [[0.9, 0.89, 0.84], [0.88, 0.82, 0.62], [0.72, 0.72, 0.7]]}
  roof: {materials: [ribbed, precast], colors: [[0.7, 0.7, 0.68], [0.52, 0.52, 0.5]]}
  frame: [[0.5, 0.22, 0.17], [0.45, 0.47, 0.5], [0.72, 0.6, 0.2]]
  structure: [pitched, portal, truss]
  windows: [band, tall, skylights]
  lamps: [strips, pendants]
  goods: [boxes, printed, cartons, pipes, bales]
  brightness: [1.0, 1.2]
  warmth: [-0.03, 0.1]
  unevenness: 0.25
precast:
  floor: {materials: [concrete, cracked], colors: [[0.62, 0.62, 0.6], [0.42, 0.43, 0.44], [0.7, 0.66, 0.58]]}
  plinth: {materials: [precast], colors: [[0.6, 0.6, 0.58], [0.75, 0.62, 0.2], [0.72, 0.71, 0.68]]}
  wall: {materials: [precast], colors: [[0.72, 0.71, 0.68], [0.58, 0.58, 0.58], [0.8, 0.75, 0.66]]}
  roof: {materials: [precast], colors: [[0.62, 0.62, 0.6], [0.78, 0.78, 0.76]]}
  frame: [[0.64, 0.64, 0.62], [0.52, 0.52, 0.51]]
  structure: [beams]
  windows: [skylights, none, band]
  lamps: [strips, panels]
  goods: [rolls, wrapped, sacks, tanks, cartons]
  brightness: [0.9, 1.18]
  warmth: [-0.08, 0.06]
  unevenness: 0.4
shed:
  floor: {materials: [asphalt, pavers, cracked], colors: [[0.4, 0.4, 0.41], [0.55, 0.52, 0.47], [0.47, 0.44, 0.4]]}
  plinth: {materials: [blockwork, precast, brick], colors: [[0.66, 0.64, 0.6], [0.55, 0.54, 0.52]]}
  wall: {materials: [rusty], colors: [[0.68, 0.7, 0.7], [0.4, 0.52, 0.44], [0.42, 0.52, 0.64], [0.66, 0.38, 0.3]]}
  roof: {materials: [rusty], colors: [[0.58, 0.59, 0.6], [0.42, 0.42, 0.42]]}
  frame: [[0.42, 0.25, 0.18], [0.25, 0.27, 0.28]]
  structure: [pitched]
  windows: [skylights, band]
  lamps: [pendants]
  goods: [pipes, timber, sacks, bales, tanks]
  brightness: [0.98, 1.2]
  warmth: [0.0, 0.16]
  unevenness: 0.5
fulfilment:
  floor: {materials: [epoxy, concrete], colors: [[0.8, 0.79, 0.75], [0.3, 0.31, 0.34], [0.66, 0.7, 0.74]]}
  plinth: {materials: [panels], colors: [[0.82, 0.5, 0.18], [0.16, 0.46, 0.52], [0.24, 0.25, 0.28], [0.5, 0.62, 0.3]]}
  wall: {materials: [ribbed, panels], colors: [[0.34, 0.36, 0.4], [0.86, 0.86, 0.84], [0.3, 0.42, 0.56]]}
  roof: {materials: [ribbed], colors: [[0.16, 0.17, 0.2], [0.88, 0.88, 0.88]]}
  frame: [[0.82, 0.68, 0.2], [0.86, 0.86, 0.86], [0.14, 0.15, 0.17]]
  structure: [truss, portal]
  windows: [none, tall, skylights]
  lamps: [strips, panels]
  goods: [boxes, cartons, printed]
  brightness: [1.08, 1.22]
  warmth: [-0.05, 0.05]
  unevenness: 0.15
basement:
  floor: {materials: [cracked, asphalt, epoxy], colors: [[0.5, 0.5, 0.48], [0.42, 0.48, 0.44], [0.54, 0.42, 0.36]]}
  plinth: {materials: [blockwork], colors: [[0.3, 0.32, 0.33], [0.36, 0.46, 0.4], [0.66, 0.58, 0.3]]}
  wall: {materials: [blockwork, precast], colors: [[0.74, 0.76, 0.68], [0.62, 0.62, 0.6], [0.76, 0.7, 0.58]]}
  roof: {materials: [precast], colors: [[0.42, 0.42, 0.4], [0.56, 0.55, 0.5]]}
  frame: [[0.5, 0.5, 0.48], [0.66, 0.66, 0.6]]
  structure: [beams]
  windows: [none]
  lamps: [strips, pendants]
  goods: [boxes, rolls, pipes, bales, cartons]
  brightness: [0.7, 0.85]
  warmth: [-0.05, 0.15]
  unevenness: 0.7
cold_store:
  floor: {materials: [tiles], colors: [[0.68, 0.74, 0.78], [0.62, 0.42, 0.35], [0.78, 0.78, 0.74]]}
  plinth: {materials: [tiles], colors: [[0.6, 0.74, 0.82], [0.9, 0.92, 0.92]]}
  wall: {materials: [panels], colors: [[0.9, 0.94, 0.97], [0.76, 0.8, 0.84]]}
  roof: {materials: [panels], colors: [[0.88, 0.92, 0.96]]}
  frame: [[0.72, 0.76, 0.8]]
  structure: [portal, beams]
  windows: [none]
  lamps: [strips, panels]
  goods: [wrapped, printed, tanks]
  brightness: [0.98, 1.2]
  warmth: [-0.18, -0.1]
  unevenness: 0.25
barn:
  floor: {materials: [planks], colors: [[0.66, 0.52, 0.37], [0.52, 0.42, 0.33], [0.62, 0.58, 0.52]]}
  plinth: {materials: [planks], colors: [[0.45, 0.33, 0.23], [0.7, 0.68, 0.62]]}
  wall: {materials: [boards], colors: [[0.78, 0.62, 0.42], [0.6, 0.3, 0.24], [0.6, 0.56, 0.5]]}
  roof: {materials: [planks], colors: [[0.7, 0.55, 0.38], [0.45, 0.35, 0.26]]}
  frame: [[0.62, 0.45, 0.27], [0.32, 0.23, 0.16]]
  structure: [pitched, beams]
  windows: [tall, skylights]
  lamps: [pendants]
  goods: [sacks, timber, bales, boxes]
  brightness: [0.98, 1.2]
  warmth: [0.04, 0.14]
  unevenness: 0.4
vault:
  floor: {materials: [stone, pavers], colors: [[0.56, 0.54, 0.5], [0.66, 0.56, 0.46], [0.48, 0.49, 0.5]]}
  plinth: {materials: [stone], colors: [[0.52, 0.5, 0.46], [0.62, 0.54, 0.44]]}
  wall: {materials: [stone], colors: [[0.8, 0.72, 0.56], [0.64, 0.63, 0.6], [0.9, 0.88, 0.82]]}
  roof: {materials: [brick, stone], colors: [[0.7, 0.66, 0.6], [0.52, 0.5, 0.46]]}
  frame: [[0.15, 0.15, 0.16], [0.66, 0.6, 0.5]]
  structure: [beams, pitched]
  windows: [tall, none]
  lamps: [pendants]
  goods: [sacks, bales, rolls, printed]
  brightness: [0.8, 1.15]
  warmth: [0.0, 0.15]
  unevenness: 0.55
