"""The stand-in's physics and pictures for CI: PyBullet and our own camera, given nothing but the USD stage."""

import numpy as np
from pxr import UsdGeom, UsdPhysics
from usd_reading import read_camera, read_meshes, read_parts, shapes_of

from flyproof.envs.backends.bullet.engine import pybullet
from flyproof.scenarios.scene import Scene, SceneObject

KINDS = [pybullet.GEOM_BOX, pybullet.GEOM_CYLINDER, pybullet.GEOM_CAPSULE, pybullet.GEOM_SPHERE]


class Physics:
    def __init__(self, stage):
        pybullet.connect(pybullet.DIRECT)
        (scene,) = (UsdPhysics.Scene(prim) for prim in stage.Traverse() if prim.IsA(UsdPhysics.Scene))
        pybullet.setGravity(*scene.GetGravityDirectionAttr().Get() * scene.GetGravityMagnitudeAttr().Get())
        self._stage, self._prims = stage, {}
        prims = [prim for prim in shapes_of(stage.GetPseudoRoot()) if prim.HasAPI(UsdPhysics.CollisionAPI)]
        for prim, part in zip(prims, read_parts(prims), strict=True):
            half, mass = part["half_size"].tolist(), UsdPhysics.MassAPI(prim.GetParent())
            body = pybullet.createMultiBody(
                mass.GetMassAttr().Get() if mass else 0,
                pybullet.createCollisionShape(KINDS[part["shape"]], half[0], half, 2 * half[2]),
                basePosition=part["position"].tolist(),
                baseOrientation=part["quaternion"].tolist(),
                useMaximalCoordinates=not mass,
            )
            self._prims[body] = prim
            if mass:
                self._vehicle, inertia = body, list(mass.GetDiagonalInertiaAttr().Get())
                pybullet.changeDynamics(
                    body, -1, localInertiaDiagonal=inertia, linearDamping=0, angularDamping=0, lateralFriction=1.6
                )
        for prim, mesh in read_meshes(stage).items():
            if prim.HasAPI(UsdPhysics.CollisionAPI):
                shape = pybullet.createCollisionShape(
                    pybullet.GEOM_MESH, vertices=mesh.vertices.tolist(), indices=mesh.faces.ravel().tolist()
                )
                self._prims[pybullet.createMultiBody(0, shape)] = prim
        self._bodies = {prim: body for body, prim in self._prims.items()}

    def step(self, period, targets):
        prims = [prim for path in targets for prim in shapes_of(self._stage.GetPrimAtPath(path))]
        for prim, part in zip(prims, read_parts(prims), strict=True):
            pybullet.resetBasePositionAndOrientation(self._bodies[prim], part["position"], part["quaternion"])
        pybullet.setTimeStep(period)
        pybullet.stepSimulation()

    def pose(self):
        position, quaternion = pybullet.getBasePositionAndOrientation(self._vehicle)
        return [*position, *quaternion]

    def set_pose(self, pose):
        velocities = self.velocities()
        pybullet.resetBasePositionAndOrientation(self._vehicle, pose[:3], pose[3:])
        self.set_velocities(velocities)

    def velocities(self):
        velocity, spin = pybullet.getBaseVelocity(self._vehicle)
        return [*velocity, *spin]

    def set_velocities(self, velocities):
        pybullet.resetBaseVelocity(self._vehicle, velocities[:3], velocities[3:])

    def push(self, force, torque):
        pybullet.applyExternalForce(self._vehicle, -1, force, self.pose()[:3], pybullet.WORLD_FRAME)
        pybullet.applyExternalTorque(self._vehicle, -1, torque, pybullet.WORLD_FRAME)

    def contacts(self):
        return [
            (str(self._prims[point[2]].GetPath()), point[6], point[7], point[8], point[9])
            for point in pybullet.getContactPoints(self._vehicle)
        ]

    def close(self):
        pybullet.disconnect()


class Camera:
    def __init__(self, stage, path, width, height):
        self._stage, self._prim, self._size = stage, stage.GetPrimAtPath(path), (width, height)
        prims = [
            prim for prim in shapes_of(stage.GetPseudoRoot()) if UsdGeom.Imageable(prim).ComputePurpose() != "guide"
        ]
        self._parts, self._rows = read_parts(prims), {prim: row for row, prim in enumerate(prims)}
        self._meshes = tuple(read_meshes(stage).values())
        self._lit = any(prim.HasAPI("LightAPI") for prim in stage.Traverse())

    def draw(self, changed):
        from flyproof.envs.camera import Renderer

        prims = [prim for path in changed for prim in shapes_of(self._stage.GetPrimAtPath(path))]
        self._parts[[self._rows[prim] for prim in prims]] = read_parts(prims)
        pose, fov_deg, aspect = read_camera(self._prim)
        assert np.isclose(aspect, self._size[0] / self._size[1]), "the pixels are not square"
        scene = Scene((SceneObject("all", "all", (0, 0, 0), 0, 1, 1),), self._parts, (1, 1, 1), meshes=self._meshes)
        frame = Renderer(scene).render(pose, *self._size, fov_deg)
        return frame.rgb * np.uint8(self._lit), frame.depth
