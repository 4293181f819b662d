# A quadrotor for counting stock: the default airframe, with a battery, stereo depth and a label camera on each side.
name: inventory
battery: 35                     # Wh, about 14 minutes
camera:
  noise: 0.01
  resolution: [1280, 1280]      # it reads labels too
  exposure: 0.005
  depth: {}                     # a stereo pair's faults, at their defaults
cameras:
  down: {position: [0, 0, -0.02], tilt_deg: -90, noise: 0.01, depth: {}}
  left: {position: [0, 0.1, 0], yaw_deg: 90, gimbal: true, fov_deg: 70, resolution: [1280, 960], exposure: 0.005, noise: 0.01, depth: {}}
  right: {position: [0, -0.1, 0], yaw_deg: -90, gimbal: true, fov_deg: 70, resolution: [1280, 960], exposure: 0.005, noise: 0.01, depth: {}}
range_finders:
  below: {}
  above: {tilt_deg: 90}
imu: {}
