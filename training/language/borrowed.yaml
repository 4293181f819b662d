# The scenarios' own `train` templates, as rules of the grammar. Each file of wording becomes the rule stock_NAME.
# `means` is put before each template, and `with` replaces its slots by rules. Of its demands, only places are kept.
forward: &move
  means: "{+verb_move}"
  with: {"{direction}": "({+direction_forward}{forward}|{+direction_back}{backward})", "{verb}": "({+direction_forward}(advance|go forward|move ahead)|{+direction_back}(reverse|back up|move backwards))"}
translate:
  <<: *move
  with: {"{direction}": "{side}{+direction_side}", "{verb}": "(strafe|slide|sidestep) {side}{+direction_side}"}
vertical:
  <<: *move
  with: {"{direction}": "({+direction_up}(up|upwards|higher)|{+direction_down}(down|downwards|lower))", "{verb}": "({+direction_up}(climb|ascend|rise)|{+direction_down}(descend|sink|drop))"}
forward-turn: {means: "{+verb_move}{+nose_first}{+direction_side}", with: {"{direction}": "{side}"}}
rotate: {means: "{+verb_turn}", with: {"{direction}": "{side}{+direction_side}"}}
shape: {means: "{+verb_weave}{+direction_side}", with: {"{direction}": "{side}", "{other_direction}": "{other_side}"}}
navigate: {means: "{+verb_go_to}", with: {"{target}": "{described}"}}
precise:
  means: "{+verb_go_to}{+relation_sidemost}"
  with: {"{target}": "{head}", "{ordinal}": "{ordinal_as_ordinal}"}
search: {means: "{+verb_go_to}", with: {"{target}": "{noun}"}}
ground:
  means: "{+verb_go_to}"
  with: {"{target}": "{head}", "{which}": "({+relation_leftmost}left|{+relation_rightmost}right)"}
approach: {means: "{+verb_go_to}", with: {"{target}": "{worker}"}}
arrive: {means: "{+verb_go_to}", with: {"{target}": "{simple}"}}
visit: {means: "{+verb_go_to}", with: {"{target}": "{object}"}}
door: {means: "{+verb_go_to}", with: {"{target}": "{loading_door}", "in front of": "in front of{+place_front}"}}
orbit: {means: "{+verb_circle}", with: {"{target}": "{unsided}", "{direction}": "{short_sense}"}}
refer-circle:
  means: "{+verb_circle}"
  with: {"{target}": "{object}", "{direction}": "{short_sense}", "{laps}": "({count_as_laps} (laps|turns|circuits)|{count_as_laps} (laps|turns|circuits)|{orbit_degrees_as_degrees})", "{radius}": "{length_as_distance}", "{speed}": "{speed_as_speed}"}
retreat:
  means: "{+verb_retreat}"
  with:
    "{target}": "{simple}"
    # Where a template has both slots, they must agree.
    "{backwards}, {away_from}": "({+direction_back}{backward}, (away from|back from|further from)|{+direction_forward}{forward}, (closer to|nearer to|towards))"
    "{away_from}": "({away_from}|{away_from}|{away_from}|{away_from}|{+direction_forward}towards)"
bypass: {means: "{+verb_bypass}{+direction_side}", with: {"{target}": "{simple}"}}
past: {means: "{+verb_pass}", with: {"{target}": "{simple}"}}
corner: {means: "{+verb_corner}{+direction_side}", with: {"{target}": "{simple}", "{direction}": "{side}"}}
traverse: {means: "{+verb_traverse}", with: {"{target}": "{simple_with_opening}", "|slowly|": "|slowly{+speed_slow}|"}}
between: {means: "{+verb_between}", with: {"{targets}": "{plurals}"}}
land: {means: "{+verb_land}", with: {"{target}": "{simple_with_surface}"}}
decline-land: {means: "{+verb_land}", with: {"{target}": "{a_surface}"}}
land-here: {means: "{+verb_land}"}
lane: {means: "{+verb_follow_line}{+kind_lane}"}
explore: {means: "{+verb_aisle_end}", with: {"{aisle}": "{some_aisle}"}}
follow: {means: "{+verb_follow}", with: {"{target}": "{worker}"}}
shadow: {means: "{+verb_follow}", with: {"{target}": "{person}"}}
locate: {means: "{+verb_face_slot}", with: {"{shelf_bare}": "{bare_shelf}"}}
scan: {means: "{+verb_scan}"}
takeoff: {means: "{+verb_take_off}"}
dock: {means: "{+verb_dock}"}
hover: {means: "{+verb_hold}", with: {"{seconds}": "{time_as_seconds}"}}
changes/abort: {means: "{+verb_land}", with: {"{seconds}": "{time}"}}
changes/carry-on: {means: "{+verb_carry_on}", with: {"{seconds}": "{time}", "{target}": "{plain_object_as_nothing}"}}
changes/divert: {means: "{+verb_go_to}", with: {"{seconds}": "{time}", "{target}": "{object}"}}
changes/pause:
  means: "{+verb_hold}"
  with: {"{reaction}": "{time}", "{seconds}": "{time_as_seconds}{+stage}{+verb_carry_on}"}
rules/ceiling: {with: {"{value}": "{length_as_ceiling}"}}
rules/deadline: {with: {"{value}": "{time}"}}
rules/energy: {with: {"{value}": "{energy}"}}
rules/no_fly: {}
rules/speed_limit: {with: {"{value}": "{speed_as_speedlimit}"}}
rules/speed_near_people: {with: {"{value}": "{speed_as_speedlimit}", "{distance}": "{length}"}}
rules/stand_off:
  with: {"{value} (from|clear of|away from) {things}": "({length_as_frompeople} (from|clear of|away from) {people}|{length_as_fromracks} (from|clear of|away from) {racking})", "{value} of {things}": "({length_as_frompeople} of {people}|{length_as_fromracks} of {racking})"}
