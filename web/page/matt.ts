// A cheap material for what has no shine. three.js lights Lambert materials by lamps alone, so this one adds the sky.
import { mix, normalWorld, vec3 } from 'three/tsl';
import { type BasicEnvironmentNode, IrradianceNode, MeshLambertNodeMaterial } from 'three/webgpu';

export class MattMaterial extends MeshLambertNodeMaterial {
  override setupEnvironment(): BasicEnvironmentNode {
    const sky = mix(vec3(0.46, 0.39, 0.28), vec3(0.56, 0.67, 0.88), normalWorld.y.mul(0.5).add(0.5));
    // Any lighting node will do here, though the declared type is narrower.
    return new IrradianceNode(sky.mul(Math.PI)) as unknown as BasicEnvironmentNode;
  }
}
