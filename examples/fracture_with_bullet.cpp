// Uses Spall for the cutting alone. Bullet simulates the pieces, with a breakable constraint for each bond.
#include <spall/fracture.h>

#include <btBulletDynamicsCommon.h>

#include <cstdio>
#include <deque>

namespace {

btVector3 to_bullet(spall::Vec3 v) { return {btScalar(v.x), btScalar(v.y), btScalar(v.z)}; }

btTransform at(spall::Vec3 position) { return btTransform(btQuaternion::getIdentity(), to_bullet(position)); }

spall::Mesh octahedron() {
    spall::Mesh mesh;
    mesh.positions = {{0.5, 0, 0}, {0, 0, -0.5}, {-0.5, 0, 0}, {0, 0, 0.5}, {0, 0.5, 0}, {0, -0.5, 0}};
    for (std::uint32_t i = 0; i < 4; ++i) {
        mesh.triangles.push_back({{i, (i + 1) % 4, 4}});
        mesh.triangles.push_back({{(i + 1) % 4, i, 5}});
    }
    return mesh;
}

} // namespace

int main() {
    const auto rock =
        spall::fracture(octahedron(), {.pieces = 20, .material = spall::materials::concrete, .max_hulls = 1});
    if (!rock) {
        std::fprintf(stderr, "%s\n", rock.error().message.c_str());
        return 1;
    }

    btStaticPlaneShape plane({0, 1, 0}, 0);
    btRigidBody ground(0, nullptr, &plane);
    std::deque<btConvexHullShape> hulls;
    std::deque<btRigidBody> bodies;
    std::deque<btFixedConstraint> bonds;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broad_phase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world(&dispatcher, &broad_phase, &solver, &configuration);
    world.addRigidBody(&ground);

    // Each piece sits unrotated at its centre of mass, which is where Bullet wants a body's origin.
    for (const spall::Piece& piece : rock->pieces) {
        btConvexHullShape& hull = hulls.emplace_back();
        for (const spall::Vec3& point : std::get<spall::Hull>(piece.shape).points) hull.addPoint(to_bullet(point));
        hull.setMargin(0.002F);
        const spall::Mat3& inertia = piece.mass->inertia;
        btRigidBody& body = bodies.emplace_back(btScalar(piece.mass->mass), nullptr, &hull,
                                                to_bullet({inertia.x.x, inertia.y.y, inertia.z.z}));
        body.setWorldTransform(at(piece.pose.position + spall::Vec3{0, 10, 0}));
        world.addRigidBody(&body);
    }
    constexpr double dt = 1.0 / 240;
    for (const spall::Bond& bond : rock->bonds) {
        const auto frame = [&](std::uint32_t piece) {
            return at(bond.patch.centroid - rock->pieces[piece].pose.position);
        };
        btFixedConstraint& constraint =
            bonds.emplace_back(bodies[bond.a], bodies[bond.b], frame(bond.a), frame(bond.b));
        constraint.setBreakingImpulseThreshold(btScalar(rock->materials[0].tensile_strength * bond.patch.area * dt));
        world.addConstraint(&constraint);
    }

    for (int step = 0; step < 480; ++step) world.stepSimulation(btScalar(dt), 0);
    std::size_t broken = 0;
    for (const btFixedConstraint& bond : bonds) broken += bond.isEnabled() ? 0 : 1;
    std::printf("A fall of 10 m broke %zu of %zu bonds between %zu pieces\n", broken, bonds.size(), bodies.size());
    return broken > 0 ? 0 : 1;
}
