"""What the reference policies can tell apart. Weight files depend on each order. The first of each means none."""

KINDS = (
    *("", "drum", "cone", "crate", "pallet", "forklift", "table", "pad", "hoop", "gate", "pillar", "bollard", "bin"),
    *("door", "extinguisher", "first_aid_box", "ladder", "chair", "toolbox", "broom", "trolley", "worker"),
    *("loading_door", "no_fly_zone", "aisle_sign", "bay_sign", "lane"),
)
COLORS = ("", "red", "orange", "yellow", "green", "blue", "purple", "white", "black")
TRAITS = ("color", "headwear", "upper", "lower")  # each is a colour; the last three are a worker's
PRINT = ("", *(str(number) for number in range(1, 21)), *"ABCDEFGHJKLMNP")  # on a card, a bib, a door or a sign
