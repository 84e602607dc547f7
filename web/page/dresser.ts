// Gives each body of a world its generated look, as the native viewer does.
import type { Body, MeshData, World } from 'spall';
import { type Model, WorldView, toGeometry } from 'spall/three';
import { BoxGeometry, type BufferGeometry, Color, IcosahedronGeometry, Quaternion, Vector3 } from 'three/webgpu';
import { type Coat, type Piece, layFaces } from './faces.js';
import { type LookName, type Looks, isClear, meanColour, opacityOf } from './looks.js';

function lookOf({ material }: Body): LookName {
  // Cast iron is brittle, and steel is not; they share a kind.
  return material.kind === 'metal' && material.yieldStrength === undefined ? 'iron' : material.kind;
}

function coatOf(look: LookName, isFresh: boolean, colour = meanColour(look)): Coat {
  const opacity = Math.max(opacityOf(look), isFresh ? 0.6 : 0);
  const keepsLook = !isFresh || isClear(look) || look === 'wood';
  return { look: keepsLook ? look : 'broken', colour: colour.multiplyScalar(isFresh ? 1.2 : 1), opacity, followsUvs: false };
}

/** Undefined for a mesh that brings materials of its own. */
function coatsOf({ groups, surfaces, uvs }: MeshData, look: LookName, keepsOwn: boolean): Coat[] | undefined {
  if (keepsOwn && !isClear(look) && surfaces.length > 0 && !surfaces.some((surface) => surface.pattern)) return undefined;
  return groups.map(({ materialIndex, interior }) => {
    const surface = keepsOwn && !isClear(look) ? surfaces.at(materialIndex) : undefined;
    if (!surface) return coatOf(look, interior);
    const { pattern = 'concrete' } = surface;
    const colour = isClear(pattern) ? undefined : new Color().fromArray(surface.baseColour);
    return { ...coatOf(pattern, interior, colour), followsUvs: !!uvs && !interior };
  });
}

export class Dresser {
  readonly view: WorldView;
  readonly #looks: Looks;
  readonly #keepsOwn: boolean;
  /** Bonded glass that has not cracked yet, and so hides its fresh faces. */
  readonly #flawless = new WeakSet<Body>();
  /** What had no mesh until a round cut it, and so keeps the look of its shape. */
  readonly #plain = new WeakSet<Body>();

  /** With `keepsOwn`, meshes are drawn in the colours that they come with. */
  constructor(world: World, looks: Looks, keepsOwn: boolean) {
    this.#looks = looks;
    this.#keepsOwn = keepsOwn;
    this.view = new WorldView(world, { model: (body) => this.#modelOf(body) });
    if (world.stats().bonds > 0) for (const body of world.bodies()) if (body.hasMesh && isClear(lookOf(body))) this.#flawless.add(body);
    world.onBreak(({ a, b }) => {
      for (const body of [a, b]) if (body && this.#flawless.delete(body)) this.view.redraw(body);
    });
    world.on('hole', ({ body }) => this.#flawless.delete(body));
    const sample: Piece = { form: 'box', origin: new Vector3(), up: new Vector3(0, 1, 0), grain: new Vector3() };
    for (const look of ['iron', 'broken'] as const) this.view.prepare(this.#coated(new BoxGeometry(), sample, [coatOf(look, false)]));
  }

  #modelOf(body: Body): Model | undefined {
    const look = lookOf(body);
    if (!body.hasMesh) this.#plain.add(body);
    const shape = this.#plain.has(body) ? body.shape() : undefined;
    const { position, rotation } = body.state;
    const inwards = new Quaternion(rotation.x, rotation.y, rotation.z, rotation.w).invert();
    const piece: Piece = {
      form: shape && 'box' in shape ? 'box' : shape && 'hull' in shape ? 'hull' : 'mesh',
      origin: new Vector3().copy(position).applyQuaternion(inwards),
      up: new Vector3(0, 1, 0).applyQuaternion(inwards),
      grain: new Vector3().copy(body.grain).normalize(),
    };
    if (shape && 'sphere' in shape && !body.hasMesh) {
      const ball = new IcosahedronGeometry(shape.sphere, 5);
      ball.addGroup(0, ball.getAttribute('position').count);
      return this.#coated(ball, piece, [coatOf(look, false)]);
    }
    if (shape && 'box' in shape && look === 'wood' && piece.grain.length() === 0) piece.grain.setComponent(shape.box.indexOf(Math.max(...shape.box)), 1);

    const mesh = body.mesh();
    if (this.#flawless.has(body)) mesh.groups = mesh.groups.filter((group) => !group.interior);
    const coats = coatsOf(mesh, look, this.#keepsOwn);
    return coats && this.#coated(toGeometry({ ...mesh, secondUvs: undefined, tangents: undefined, colours: undefined }), piece, coats);
  }

  #coated(source: BufferGeometry, piece: Piece, coats: Coat[]): Model {
    const geometry = source.index ? source.toNonIndexed() : source;
    layFaces(geometry, piece, coats);
    return { geometry, material: coats.map(({ look }) => this.#looks.material(look)) };
  }
}
