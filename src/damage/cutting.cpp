#include "damage/cutting.h"

#include "core/algebra.h"
#include "core/try.h"
#include "geometry/mass_properties.h"

namespace spall {
namespace {

/// A piece's mass in its own frame.
Result<MassProperties> mass_of(const Piece& piece, double density) {
    return piece.mass ? *piece.mass : mass_properties(piece.shape, density);
}

Result<std::vector<BodyPlan>> plan_pieces(const Asset& asset, const BodyType& parent) {
    std::vector<MassProperties> masses;
    double total = 0;
    for (const Piece& piece : asset.pieces) {
        SPALL_TRY_ASSIGN(const auto mass, mass_of(piece, parent.material.density));
        total += masses.emplace_back(mass).mass;
    }
    // A mesh only approximates a round shape, and a body may have been given a mass of its own.
    const double scale = parent.mass.mass / total;
    BodyPlanner planner;
    std::vector<BodyPlan> plans;
    for (const Piece& piece : asset.pieces) {
        const MassProperties& mass = masses[plans.size()];
        SPALL_TRY_ASSIGN(auto plan,
                         planner.plan({.shape = piece.shape,
                                       .position = piece.pose.position - parent.mass.centre,
                                       .rotation = piece.pose.rotation,
                                       .material = parent.material,
                                       .linear_damping = parent.linear_damping,
                                       .angular_damping = parent.angular_damping,
                                       .filter = parent.filter,
                                       .grain = piece.grain,
                                       .mass = MassProperties{mass.mass * scale, mass.centre, mass.inertia * scale},
                                       .mesh = piece.mesh}));
        plans.push_back(std::move(plan));
    }
    return plans;
}

void add_parts(Compound& whole, const Piece& piece) {
    std::visit(
        [&]<class Kind>(const Kind& shape) {
            if constexpr (std::is_same_v<Kind, Compound>) {
                for (const Compound::Part& part : shape.parts)
                    whole.parts.push_back({part.shape, piece.pose * part.pose});
            } else if constexpr (std::is_constructible_v<decltype(Compound::Part::shape), Kind>) {
                whole.parts.push_back({shape, piece.pose});
            }
        },
        piece.shape);
}

/// Of a piece, in world coordinates.
MassProperties placed_mass(const BodyPlan& piece) {
    return {piece.type->mass.mass, piece.motion.pose.position,
            rotated(piece.type->mass.inertia, piece.motion.pose.rotation)};
}

void add_rigid_motion(std::span<BodyPlan> pieces, const MassProperties& whole, Vec3 momentum, Vec3 angular_momentum) {
    const Vec3 spin = inverse(whole.inertia) * angular_momentum;
    for (BodyPlan& piece : pieces) {
        piece.motion.velocity += momentum / whole.mass + cross(spin, piece.motion.pose.position - whole.centre);
        piece.motion.angular_velocity += spin;
    }
}

/// Spreads the impulse over pieces at rest, with weights m / (r² + k² / 4), k being the radius of gyration. The rigid
/// part of that motion is then subtracted, so the pieces gain no net momentum.
void distribute_impulse(std::span<BodyPlan> pieces, const MassProperties& whole, const Scatter& scatter) {
    const double gyration_squared = trace(whole.inertia) / (2 * whole.mass);
    const auto nearness = [&](const BodyPlan& piece) {
        return 1 / (0.25 * gyration_squared + length_squared(piece.motion.pose.position - scatter.point));
    };
    const double total = sum_of(pieces, [&](const BodyPlan& piece) { return piece.type->mass.mass * nearness(piece); });
    const Vec3 along = normalized(scatter.impulse);
    Vec3 momentum, turn;
    for (BodyPlan& piece : pieces) {
        // A hit drives into the body like a wedge, so it also pushes each piece away from its line.
        const Vec3 offset = piece.motion.pose.position - scatter.point;
        const Vec3 aside = normalized(offset - along * dot(offset, along)) * length(scatter.impulse);
        piece.motion.velocity = (scatter.impulse + aside) * (nearness(piece) / total);
        momentum += piece.motion.velocity * piece.type->mass.mass;
        turn += cross(piece.motion.pose.position - whole.centre, piece.motion.velocity * piece.type->mass.mass);
    }
    add_rigid_motion(pieces, whole, -momentum, -turn);

    double energy = 0, fastest = 0;
    for (const BodyPlan& piece : pieces) {
        fastest = std::max(fastest, length(piece.motion.velocity));
        const Vec3 spin = piece.motion.angular_velocity;
        const MassProperties mass = placed_mass(piece);
        energy += (mass.mass * length_squared(piece.motion.velocity) + dot(spin, mass.inertia * spin)) / 2;
    }
    if (energy <= scatter.energy && fastest <= scatter.speed) return;
    const double share = std::min(std::sqrt(scatter.energy / energy), scatter.speed / fastest);
    for (BodyPlan& piece : pieces) {
        piece.motion.velocity *= share;
        piece.motion.angular_velocity *= share;
    }
}

} // namespace

/// Splinters are about four times as long as they are wide, so most of their new surface runs along the grain.
double cracking_energy(const BodyType& type) {
    constexpr double end_share = 1.0 / 9;
    const double along = type.grain == Vec3{} ? 1 : type.material.cross_grain_strength;
    return type.material.fracture_energy * (along + (1 - along) * end_share);
}

int affordable_cells(int cells, double share) {
    // Crack area grows as the square root of the count in a shell, and more slowly in a solid.
    return std::max(2, static_cast<int>(0.8 * cells * square(share)));
}

Result<BodyCut> cut_body(CutOrder order) {
    while (order.def.pieces >= 2) {
        SPALL_TRY_ASSIGN(const Asset asset, fracture(*order.mesh, order.def));
        const double area = sum_of(asset.bonds, [](const Bond& bond) { return bond.patch.area; });
        const double cost = area * cracking_energy(*order.type);
        if (cost <= order.energy && asset.pieces.size() >= 2) {
            SPALL_TRY_ASSIGN(auto pieces, plan_pieces(asset, *order.type));
            return BodyCut{std::move(pieces), area};
        }
        if (order.def.pieces == 2 || cost <= order.energy) break;
        order.def.pieces = affordable_cells(order.def.pieces, order.energy / cost);
    }
    return BodyCut{};
}

Result<BodyCut> RecentCuts::cut(const CutOrder& order) {
    constexpr std::size_t most_kept = 512;
    // All that a blow or a `DestructibleDef` sets.
    const auto key = [](const CutOrder& of) {
        const FractureDef& def = of.def;
        return std::tie(of.mesh, of.energy, def.impact, def.direction, def.pieces, def.pattern, def.seed, def.fill,
                        def.thickness, *of.type);
    };
    for (const auto& [known, cut] : cuts_) {
        if (key(known) == key(order)) return cut;
    }
    SPALL_TRY_ASSIGN(BodyCut cut, cut_body(order));
    if (cuts_.size() == most_kept) cuts_.pop_front();
    cuts_.emplace_back(order, cut);
    return cut;
}

void BackgroundCut::start() {
#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
    constexpr auto policy = std::launch::deferred;
#else
    constexpr auto policy = std::launch::async | std::launch::deferred;
#endif
    const std::lock_guard lock(mutex_);
    if (!future_.valid()) future_ = std::async(policy, cut_body, order_);
}

Result<BodyCut> BackgroundCut::result() {
    start();
    const std::lock_guard lock(mutex_);
    return future_.get();
}

Status fit_to_mesh(BodyDef& def, const FractureDef& options) {
    FractureDef whole = options;
    whole.pieces = 1;
    SPALL_TRY_ASSIGN(const Asset asset, fracture(*def.mesh, whole));
    Compound shape;
    std::vector<MassProperties> masses;
    for (const Piece& piece : asset.pieces) {
        SPALL_TRY_ASSIGN(const auto mass, mass_of(piece, def.material.density));
        masses.push_back(transformed(mass, piece.pose));
        add_parts(shape, piece);
    }
    def.shape = std::move(shape);
    def.mass = combined(masses);
    return {};
}

void launch(std::span<BodyPlan> pieces, const Pose& parent, Vec3 momentum, Vec3 angular_momentum,
            const Scatter& scatter) {
    std::vector<MassProperties> masses;
    for (BodyPlan& piece : pieces) {
        piece.motion.pose = parent * piece.motion.pose;
        masses.push_back(placed_mass(piece));
    }
    const MassProperties whole = combined(masses);
    distribute_impulse(pieces, whole, scatter);
    add_rigid_motion(pieces, whole, momentum, angular_momentum + cross(parent.position - whole.centre, momentum));
}

} // namespace spall
