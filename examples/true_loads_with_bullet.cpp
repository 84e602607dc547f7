// Bullet moves everything, with one rigid body for each island. Spall's StressSolver says what breaks.
#include <spall/builder.h>
#include <spall/stress.h>

#include <btBulletDynamicsCommon.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>

namespace {

constexpr double dt = 1.0 / 60, gravity = 9.81;
constexpr spall::Material concrete = spall::materials::concrete;

btVector3 to_bullet(spall::Vec3 v) { return {btScalar(v.x), btScalar(v.y), btScalar(v.z)}; }
btTransform to_bullet(const spall::Pose& pose) {
    const spall::Quat q = pose.rotation;
    return btTransform({btScalar(q.x), btScalar(q.y), btScalar(q.z), btScalar(q.w)}, to_bullet(pose.position));
}
spall::Vec3 to_spall(const btVector3& v) { return {v.x(), v.y(), v.z()}; }
spall::Pose to_spall(const btTransform& transform) {
    const btQuaternion q = transform.getRotation();
    return {to_spall(transform.getOrigin()), {q.x(), q.y(), q.z(), q.w()}};
}

template <class Outcome> Outcome checked(Outcome outcome) {
    if (outcome) return outcome;
    std::fprintf(stderr, "%s\n", outcome.error().message.c_str());
    std::exit(1);
}

/// An island of boxes. Bullet wants a body's frame at its centre of mass, along its principal axes.
struct IslandBody {
    IslandBody(const spall::Asset& asset, const spall::StressIsland& island) : pieces(island.pieces) {
        const spall::Mat3& m = island.mass.inertia;
        btMatrix3x3 inertia(to_bullet(m.x), to_bullet(m.y), to_bullet(m.z));
        inertia.diagonalize(principal.getBasis(), 1e-6F, 20);
        principal.setOrigin(to_bullet(island.mass.centre));
        for (const std::uint32_t index : pieces) {
            const spall::Piece& piece = asset.pieces[index];
            // Pieces fit exactly, and would jam at their full size.
            const spall::Vec3 size = std::get<spall::Box>(piece.shape).size - spall::Vec3{0.004, 0.004, 0.004};
            shape.addChildShape(principal.inverse() * to_bullet(piece.pose),
                                &boxes.emplace_back(to_bullet(size / 2.0)));
        }
        btRigidBody::btRigidBodyConstructionInfo info(island.anchored ? 0 : btScalar(island.mass.mass), nullptr,
                                                      &shape);
        if (!island.anchored) info.m_localInertia = {inertia[0][0], inertia[1][1], inertia[2][2]};
        info.m_startWorldTransform = to_bullet(island.pose) * principal;
        body = std::make_unique<btRigidBody>(info);
        body->setLinearVelocity(to_bullet(island.velocity));
        body->setAngularVelocity(to_bullet(island.angular_velocity));
        body->setUserPointer(this);
    }

    std::vector<std::uint32_t> pieces; ///< By child shape.
    btTransform principal = btTransform::getIdentity();
    std::deque<btBoxShape> boxes;
    btCompoundShape shape;
    std::unique_ptr<btRigidBody> body;
};

class Game {
public:
    explicit Game(spall::Asset structure)
        : asset(std::move(structure)), stress(*checked(spall::StressSolver::create(asset, {.budget = 5000}))) {
        world_.setGravity({0, btScalar(-gravity), 0});
        world_.addRigidBody(&ground_);
        follow_islands();
    }

    void run(double seconds) {
        for (int step = 0; step < int(seconds / dt); ++step) {
            world_.stepSimulation(btScalar(dt), 0);
            static_cast<void>(checked(stress.step(motions(), contact_forces())));
            broken += stress.events().breaks.size();
            follow_islands();
        }
    }

    double height_of(std::uint32_t piece) const {
        return (stress.island_of(piece)->pose * asset.pieces[piece].pose).position.y;
    }

    spall::Asset asset;
    spall::StressSolver stress;
    std::size_t broken = 0;

private:
    std::vector<spall::IslandMotion> motions() const {
        std::vector<spall::IslandMotion> motions;
        for (const auto& [id, island] : islands_) {
            const btRigidBody& body = *island.body;
            if (body.isStaticObject()) continue;
            motions.push_back({id, to_spall(body.getWorldTransform() * island.principal.inverse()),
                               to_spall(body.getLinearVelocity()), to_spall(body.getAngularVelocity())});
        }
        return motions;
    }

    std::vector<spall::PieceForce> contact_forces() {
        std::vector<spall::PieceForce> forces;
        const auto add = [&](const btCollisionObject* body, int child, const btVector3& impulse,
                             const btVector3& point) {
            if (const auto* island = static_cast<const IslandBody*>(body->getUserPointer()))
                forces.push_back({island->pieces[std::size_t(child)], to_spall(impulse) / dt, to_spall(point)});
        };
        for (int i = 0; i < dispatcher_.getNumManifolds(); ++i) {
            const btPersistentManifold& manifold = *dispatcher_.getManifoldByIndexInternal(i);
            for (int k = 0; k < manifold.getNumContacts(); ++k) {
                const btManifoldPoint& point = manifold.getContactPoint(k);
                const btVector3 impulse = point.m_normalWorldOnB * point.m_appliedImpulse +
                                          point.m_lateralFrictionDir1 * point.m_appliedImpulseLateral1;
                add(manifold.getBody0(), point.m_index0, impulse, point.getPositionWorldOnA());
                add(manifold.getBody1(), point.m_index1, -impulse, point.getPositionWorldOnB());
            }
        }
        return forces;
    }

    void follow_islands() {
        for (const std::uint32_t id : stress.events().removed) {
            world_.removeRigidBody(islands_.at(id).body.get());
            islands_.erase(id);
        }
        for (const std::uint32_t id : stress.events().added)
            world_.addRigidBody(islands_.try_emplace(id, asset, *stress.island(id)).first->second.body.get());
        // What slept on an island that has gone must fall.
        if (stress.events().removed.empty()) return;
        for (const auto& entry : islands_) entry.second.body->activate();
    }

    btBoxShape ground_shape_{{100, 1, 100}};
    btDefaultMotionState below_{to_bullet(spall::Pose{{0, -1, 0}})};
    btRigidBody ground_{0, &below_, &ground_shape_};
    std::map<std::uint32_t, IslandBody> islands_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broad_phase_;
    btSequentialImpulseConstraintSolver solver_;
    btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

/// Whether a beam that stands out from a wall, 2 m up, snaps under its own weight and falls.
bool cantilever_falls(double length, double depth) {
    spall::Builder builder;
    builder.add_piece(spall::Box{{1, 3, 1}}, {{-0.5, 1.5, 0}}, {.fixed = true});
    const auto beam = builder.add_member({0, 2, 0}, {length, 2, 0}, {0.2, depth}, 8, {.material = concrete});
    builder.auto_bond();
    Game game(*checked(builder.build()));
    game.run(2);
    return game.height_of(beam.back()) < 1;
}

/// Three floors of slabs, each on four columns.
spall::Asset building() {
    spall::Builder builder;
    builder.add_piece(spall::Box{{5, 0.2, 5}}, {{0, 0.1, 0}}, {.fixed = true});
    for (int storey = 0; storey < 3; ++storey) {
        const double floor = 0.2 + 3 * storey;
        for (const spall::Vec3 at :
             {spall::Vec3{-1.5, floor, -1.5}, {-1.5, floor, 1.5}, {1.5, floor, -1.5}, {1.5, floor, 1.5}}) {
            builder.add_member(at, at + spall::Vec3{0, 2.8, 0}, {0.3, 0.3}, 2,
                               {.material = concrete, .name = storey == 0 && at.x > 0 ? "support" : "column"});
        }
        for (const double x : {-1.5, -0.5, 0.5, 1.5}) {
            for (const double z : {-1.5, -0.5, 0.5, 1.5})
                builder.add_piece(spall::Box{{1, 0.2, 1}}, {{x, floor + 2.9, z}},
                                  {.material = concrete, .name = storey == 2 ? "roof" : "floor"});
        }
    }
    builder.auto_bond();
    return *checked(builder.build());
}

} // namespace

int main() {
    // Beam theory: the stress at the root is 3 ρ g L² / h.
    constexpr double depth = 0.1;
    const double longest = std::sqrt(concrete.tensile_strength * depth / (3 * concrete.density * gravity));
    const bool true_length = !cantilever_falls(0.99 * longest, depth) && cantilever_falls(1.01 * longest, depth);
    std::printf("A cantilever %s within 1%% of beam theory's %.2f m\n", true_length ? "snaps" : "does not snap",
                longest);

    Game game(building());
    const auto roof_height = [&] {
        double highest = 0;
        for (const std::uint32_t piece : spall::pieces_named(game.asset, "roof"))
            highest = std::max(highest, game.height_of(piece));
        return highest;
    };
    game.run(1);
    const bool stood = game.broken == 0 && roof_height() > 9;
    static_cast<void>(checked(game.stress.remove_pieces(spall::pieces_named(game.asset, "support"))));
    game.run(6);
    std::printf(
        "The building %s. Without two columns, %zu bonds broke, and its roof lies %.1f m up, among %zu islands\n",
        stood ? "stood" : "did not stand", game.broken, roof_height(), game.stress.islands().size());
    return true_length && stood && roof_height() < 4 ? 0 : 1;
}
