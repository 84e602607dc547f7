// The peers are optional, so the type check does not depend on their being installed.
declare module 'manifold-3d';
declare module 'three';
declare module '@dgreenheck/three-pinata';
