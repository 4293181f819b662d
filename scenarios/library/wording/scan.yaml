train:
  - "(scan|read|count|check|record) the labels on {shelves} of {racks}"
  - "(scan|count|inventory|survey) {racks}, {shelves}"
  - "(scan|count|inventory) {shelves} of {racks}"
  - "(fly|go|move) along {racks} and (scan|read|capture) (every label|the labels|each code|the codes) on {shelves}"
  - "(do|run|take) (a stock count|an inventory|a cycle count|a label scan) of {racks}, {shelves}"
  - "(get|capture) a readable (picture|image) of (every|each) label on {shelves} of {racks}"
val:
  - "sweep {racks} for labels, {shelves}"
  - "log each code on {shelves} of {racks}"
test:
  - "audit the labels on {shelves} of {racks}"
  - "work along {racks}, reading (all the|the) codes on {shelves}"
  - "take stock of {shelves} of {racks}"
  - "go through {racks} and pick up every label on {shelves}"
typed:
  - "scan {racks_short} {shelves_short}"
  - "cycle cnt {racks_short}, {shelves_short}"
  - "scna {shelves_short} on {racks_short}"
  - "need all the codes off {racks_short}, {shelves_short}"
  - "{racks_short} {shelves_short} - read lables"
  - "inv check: {racks_short} / {shelves_short}"
  - "do the barcodes {shelves_short} {racks_short} pls"
  - "stocktake {racks_short}... {shelves_short}"
