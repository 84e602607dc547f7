/** @internal */
export const materialKinds = ['stone', 'concrete', 'brick', 'mortar', 'wood', 'metal', 'glass', 'ceramic', 'tile', 'ice'] as const;

/** How a material looks and sounds. */
export type MaterialKind = 'stone' | 'concrete' | 'brick' | 'mortar' | 'wood' | 'metal' | 'glass' | 'ceramic' | 'tile' | 'ice';
export type MaterialName = MaterialKind | 'reinforced_concrete' | 'steel' | 'iron' | 'nogging' | 'putty' | 'nails' | 'joinery' | 'rivets';

/** Strengths and moduli are in pascals. A material cannot break in any way for which it gives no strength. */
export interface Material {
  kind: MaterialKind;
  density: number;
  friction: number;
  restitution: number;
  /** A rolling body meets a torque of this times its load and its radius. A pair uses the larger of its two values. */
  rollingResistance: number;
  damping: number;
  youngsModulus: number;
  poissonRatio: number;
  tensileStrength?: number;
  compressiveStrength?: number;
  shearStrength?: number;
  /** Makes it ductile: bonds yield at this stress, and tear at `breakBend` radians. */
  yieldStrength?: number;
  breakBend?: number;
  fractureEnergy: number;
  crossGrainStiffness: number;
  crossGrainStrength: number;
  brittleness: number;
  standingMargin: number;
  transitionTemperature: number;
  coldFractureEnergy: number;
  /** The share of every section that is bars. A bond that cracks holds by them, until they tear at `breakBend`. */
  reinforcement: number;
  barStrength: number;
  /** From a face to the middle of its bars, in metres. */
  barCover: number;
}

/** A preset's name, or values of your own, on top of `base` if it is given. */
export type MaterialLike = MaterialName | (Partial<Material> & { base?: MaterialName });
