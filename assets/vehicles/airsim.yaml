# AirSim's stock quadrotor, and the default of that back end. It is 98 x 98 x 29 cm, with its feet 0.18 m below its centre.
name: airsim
mass: 1.0
radius: 0.69                    # of the circle round that square, so that no heading makes it wider than stated
height: 0.36                    # twice its centre's height, since the hull is a centred cylinder
inertia: [0.0067, 0.008, 0.0143]
arm: 0.2275
rotor_thrust: 4.18
camera:
  position: [0.46, 0, 0]        # ahead of the rotors
