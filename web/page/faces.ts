// Lays the generated looks on a piece: gives each face coordinates in metres, its courses and its edges.
import { Box2, type BufferGeometry, type Color, Float32BufferAttribute, Triangle, Vector2, Vector3 } from 'three/webgpu';
import type { LookName } from './looks.js';

export interface Piece {
  /** A box or a hull has edges of its own. The pieces of a mesh must not show until they part. */
  form: 'box' | 'hull' | 'mesh';
  /** Where it was first seen, in its own axes, so that patterns run on from piece to piece. */
  origin: Vector3;
  up: Vector3;
  /** A unit vector, or zero. */
  grain: Vector3;
}

export interface Coat {
  look: LookName;
  colour: Color;
  opacity: number;
  /** Whether the mesh's own UVs are in metres, to lay the pattern by. */
  followsUvs: boolean;
}

interface Face {
  corners: number[];
  normal: Vector3;
  area: number;
}

const far = 1000;
const sizes = { uv: 2, courses: 4, edges: 4, marks: 4, tint: 4 };

/** The segments of one timber lie on one line along their grain, and so get one seed and one tone. */
function toneSeed({ origin, grain }: Piece): number {
  const { x, y, z } = origin.clone().projectOnPlane(grain).multiplyScalar(97).addScalar(0.371).floor();
  return Math.floor(Math.abs(Math.sin(x * 12.9 + y * 78.2 + z * 37.7) * 43758) % 997);
}

function facesOf(geometry: BufferGeometry, start: number, count: number, joinsTriangles: boolean): Face[] {
  const faces: Face[] = [];
  const triangle = new Triangle();
  for (let first = start; first < start + count; first += 3) {
    triangle.setFromAttributeAndIndices(geometry.getAttribute('position'), first, first + 1, first + 2);
    const normal = triangle.getNormal(new Vector3());
    const face = (joinsTriangles && faces.find((each) => each.normal.dot(normal) > 0.9999)) || faces[faces.push({ corners: [], normal, area: 0 }) - 1];
    face.corners.push(first, first + 1, first + 2);
    face.area += triangle.getArea();
  }
  return faces;
}

/** With the grain, or else level. */
function faceAxes(normal: Vector3, { form, grain, up }: Piece): [Vector3, Vector3] {
  const steepest = Math.max(...[...normal].map(Math.abs));
  const facing = form === 'mesh' ? new Vector3().setComponent([...normal].findIndex((each) => Math.abs(each) === steepest), 1) : normal.clone();
  if (facing.dot(normal) < 0) facing.negate();
  const along = grain.clone().projectOnPlane(facing);
  if (along.length() < 0.3) along.crossVectors(up, facing);
  if (along.length() < 0.05) along.set(1, 0, 0).projectOnPlane(facing);
  const across = facing.clone().cross(along.normalize());
  return across.dot(up) < 0 ? [along.negate(), across.negate()] : [along, across];
}

/** The size of a face's bricks, tiles or boards, unless it is all one. */
function unitSize({ look, followsUvs }: Coat, size: Vector2 | undefined, span: Vector3, isLevel: boolean): Vector2 | undefined {
  const isOneBrick = size && span.y < 0.28 && Math.max(span.x, span.z) < 0.72;
  if (look === 'brick' && !isOneBrick) return new Vector2(0.225, isLevel ? 0.1125 : 0.075);
  if (look === 'tile' && size && Math.max(size.x, size.y) > 0.54) return size.clone().divide(size.clone().divide(new Vector2(0.24, 0.3)).ceil());
  if (followsUvs && look === 'tile') return new Vector2(0.24, 0.3);
  if (followsUvs && look === 'wood') return new Vector2(2.6, 0.15);
  return undefined;
}

/** Adds the attributes that looks.ts reads to a geometry without an index. Groups without a coat keep their UVs. */
export function layFaces(geometry: BufferGeometry, piece: Piece, coats: readonly (Coat | undefined)[]): void {
  const positions = geometry.getAttribute('position');
  for (const [name, size] of Object.entries(sizes)) {
    if (!geometry.hasAttribute(name)) geometry.setAttribute(name, new Float32BufferAttribute(size * positions.count, size));
  }
  const { uv, courses, edges, marks, tint } = geometry.attributes as Record<keyof typeof sizes, Float32BufferAttribute>;
  geometry.computeBoundingBox();
  const span = geometry.boundingBox!.getSize(new Vector3());
  const seed = piece.form === 'mesh' ? 0 : toneSeed(piece);
  const point = new Vector3();

  for (const { start, count, materialIndex = 0 } of geometry.groups) {
    const coat = coats[materialIndex];
    if (!coat) continue;
    for (const { corners, normal, area } of facesOf(geometry, start, count, piece.form !== 'mesh')) {
      const [along, across] = faceAxes(normal, piece);
      const flatten = (vector: Vector3): Vector2 => new Vector2(vector.dot(along), vector.dot(across));
      const places = corners.map((corner) => flatten(point.fromBufferAttribute(positions, corner)));
      const bounds = new Box2().setFromPoints(places);
      const [outline, middle, shift] = [bounds.getSize(new Vector2()), bounds.getCenter(new Vector2()), flatten(piece.origin)];
      // A face that is far from a rectangle shows no edges.
      const size = piece.form !== 'mesh' && area > 0.6 * outline.x * outline.y ? outline : undefined;
      const unit = unitSize(coat, size, span, Math.abs(normal.dot(piece.up)) > 0.7);
      const runsOn = coat.look === 'brick' || !size;
      const least = size ? Math.min(size.x, size.y) : 0;
      const hasJoints = { brick: true, tile: least > 0.1 || !size && !!unit, wood: !!unit || (piece.form === 'hull' && !!size), metal: least > 0.24 }[coat.look as string] ?? false;
      // The ends of a timber's segments stay square, so that they read as one.
      const reach = [size && Math.abs(along.dot(piece.grain)) < 0.9 ? size.x / 2 : far, size ? size.y / 2 : far] as const;

      corners.forEach((corner, i) => {
        const place = places[i];
        if (!coat.followsUvs) uv.setXY(corner, place.x + shift.x, place.y + shift.y);
        const { x: width, y: height } = unit ?? size ?? { x: far, y: far };
        if (unit && runsOn) courses.setXYZW(corner, uv.getX(corner), uv.getY(corner), width, height);
        else courses.setXYZW(corner, place.x - bounds.min.x, place.y - bounds.min.y, width, height);
        edges.setXYZW(corner, place.x - middle.x, place.y - middle.y, ...reach);
        marks.setXYZW(corner, unit && runsOn ? 0 : seed, Number(!!unit), Number(hasJoints), Number(Math.abs(normal.dot(piece.grain)) > 0.85));
        tint.setXYZW(corner, coat.colour.r, coat.colour.g, coat.colour.b, coat.opacity);
      });
    }
  }
}
