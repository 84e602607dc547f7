import { cross } from 'three/tsl';
import type { Node } from 'three/webgpu';

/** A vector, turned by a unit quaternion. */
export function turned(vector: Node<'vec3'>, rotation: Node<'vec4'>): Node<'vec3'> {
  const twice = cross(rotation.xyz, vector).mul(2);
  return vector.add(twice.mul(rotation.w)).add(cross(rotation.xyz, twice));
}
