train: ["(Keep|Stay) out of (the|any) (marked|red-striped) no-fly (zone|area).", "(Do not|Never) (enter|fly over|cross) (the|a) no-fly zone, (marked|striped) in red on the floor."]
val: ["Red stripes on the floor mark a no-fly zone."]
test: ["The airspace over red floor stripes is closed to you.", "Wherever the floor is striped red, flying is forbidden."]
typed: ["red stripes = no fly", "dont overfly the red striped bit", "stay outta the NFZ, red stripes on floor"]
