// How the world's public types are saved, and the checks on its parts as they are read.
#pragma once

#include "vehicle/saved_types.h"
#include "world/world_state.h"

namespace spall {

SPALL_ENUM(Motion, kinematic);
SPALL_FIELDS(RotationLocks, x, y, z);
SPALL_FIELDS(DebrisDef, lifetime, fade, smallest, budget, second_fracture_limit);
SPALL_FIELDS(Budget, work, freeze, retire, largest_retired, focus, one_way);
SPALL_FIELDS(StandingStrength, least_g);
SPALL_FIELDS(IntegrityDef, propagation, decay, threshold, least);
SPALL_FIELDS(Flaws, size, scatter, seed);
SPALL_FIELDS(InstanceDef, position, rotation, velocity, angular_velocity, standing_strength, breaks_under_load,
             integrity, flaws, user_data, second_fracture);
SPALL_FIELDS(ExplosionDef, position, impulse, radius, shielding, mask, tnt);
SPALL_FIELDS(GroundMotion::Sample, time, acceleration);
SPALL_FIELDS(GroundMotion, samples);

SPALL_ENUM(Pattern, planks);
SPALL_ENUM(Fill, shell);
SPALL_FIELDS(SlicePlane, point, normal);
SPALL_FIELDS(Hierarchy, depth, branching, smallest_chunk, seam_strength);
// Only the cuts of destructible bodies are saved, which leave these at their defaults.
SPALL_FIELDS_EXCEPT(FractureDef, (repairs, tasks, progress, unit, bond_material, cutout, detail, chips, frame), pieces,
                    material, pattern, seed, impact, direction, grain, seeds, slice, hierarchy, fill, thickness,
                    interior, roughness, max_hulls);
SPALL_FIELDS(DestructibleDef, pattern, max_pieces, depth, smallest_piece, flaws, temperature, fill, thickness);

SPALL_FIELDS(BreakEvent, bond, a, b, point, normal, material, size, force);
SPALL_FIELDS(SplitEvent, body, pieces, point, material, size, mass, bodies);
SPALL_FIELDS(HitEvent, a, b, point, normal, material, size, speed, impulse);
SPALL_FIELDS(FractureEvent, body, pieces, point, material, size, energy, crack_area);
SPALL_FIELDS(CrushEvent, body, pieces, point, material, size, mass);
SPALL_FIELDS(DentEvent, body, point, direction, material, depth, energy);
SPALL_FIELDS(HoleEvent, body, point, material, size);
SPALL_ENUM(VehicleEventKind, shatter);
SPALL_FIELDS(VehicleEvent, kind, vehicle, part, point, energy);
SPALL_FIELDS(VehicleHitEvent, vehicle, body, other, point, normal, speed, impulse);
SPALL_FIELDS(SensorEvent, sensor, body, entered);
SPALL_FIELDS(Events, breaks, splits, hits, fractures, dents, vehicles, broken_joints, added, removed, arrived, fading,
             failed, crushes, holes, vehicle_hits, sensors, removed_user_data);

/// By value: which bonds share one is no part of a world's state.
void transfer(Archive& archive, std::shared_ptr<const BondGeometry>& geometry);

/// By its order, from which it can be cut again.
void transfer(Archive& archive, std::shared_ptr<BackgroundCut>& cut);

/// Also prepares it for collision.
Status check_loaded(SharedShape& shape);
Status check_loaded(BodyType& type);
Status check_loaded(BodyPlan& plan);
Status check_loaded(BondPlan& plan);
Status check_loaded(Blueprint& blueprint);
Status check_loaded(Flaws& flaws);
Status check_loaded(Destructible& destructible);
Status check_loaded(Blow& blow);
/// All but its graphs, which are built afterwards.
Status check_loaded(WorldState& state);

/// Far looser than the limits on input, since a body can fall for a long time, and an impulse can give it any speed.
Status check_motion(const BodyMotion& motion);

} // namespace spall
