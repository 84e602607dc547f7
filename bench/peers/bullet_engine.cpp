#include "bench/engine.h"

#include "core/text.h"

#include <btBulletDynamicsCommon.h>

#include <deque>
#include <map>

namespace spall::bench {
namespace {

constexpr double dt = 1.0 / 60;

struct Settings {
    int substeps, iterations;
};

btVector3 to_bullet(Vec3 v) { return {btScalar(v.x), btScalar(v.y), btScalar(v.z)}; }
Vec3 from_bullet(const btVector3& v) { return {v.x(), v.y(), v.z()}; }
btTransform to_bullet(const Pose& pose) {
    const Quaternion<btScalar> q = pose.rotation.as<btScalar>();
    return btTransform({q.x, q.y, q.z, q.w}, to_bullet(pose.position));
}

class BulletEngine final : public Engine {
public:
    BulletEngine(const scenes::RigidScene& scene, Settings settings) : scene_(scene), settings_(settings) {
        world_.getSolverInfo().m_numIterations = settings.iterations;
        for (const Piece& piece : scene.asset.pieces) {
            const Vec3 size = std::get<Box>(piece.shape).size;
            btBoxShape& box = boxes_.try_emplace({size.x, size.y, size.z}, to_bullet(size / 2)).first->second;
            const double density = piece.fixed ? 0 : scene.asset.materials[piece.material].density;
            add_body(box, density * size.x * size.y * size.z, piece.pose);
        }
        add_body(ground_, 0, {{0, -1, 0}, {}});
        for (const Bond& bond : scene.asset.bonds) {
            const auto frame = [&](std::uint32_t piece) {
                return to_bullet(inverse(scene.asset.pieces[piece].pose) * Pose{bond.patch.centroid, {}});
            };
            btFixedConstraint& joint =
                joints_.emplace_back(bodies_[bond.a], bodies_[bond.b], frame(bond.a), frame(bond.b));
            // Footings come last, so they are always a bond's second piece.
            if (scene.asset.pieces[bond.b].fixed) joint.setJointFeedback(&base_.emplace_back());
            world_.addConstraint(&joint, true);
        }
    }

    std::string name() const override {
        return concat("Bullet ", btGetVersion() / 100.0, " (", settings_.substeps, " x ", settings_.iterations, ")");
    }

    Status step() override {
        if (steps_ == 0 || scene_.sway != 0) world_.setGravity(to_bullet(scenes::gravity(scene_, steps_, dt)));
        for (int i = 0; i < settings_.substeps; ++i) {
            for (btJointFeedback& feedback : base_) feedback.m_appliedForceBodyA.setZero();
            world_.stepSimulation(btScalar(dt / settings_.substeps), 0);
        }
        ++steps_;
        return {};
    }

    std::vector<BodyState> states() const override {
        std::vector<BodyState> states;
        for (std::size_t i = 0; i < scene_.asset.pieces.size(); ++i) {
            const btRigidBody& body = bodies_[i];
            const btQuaternion q = body.getOrientation();
            states.push_back({from_bullet(body.getCenterOfMassPosition()),
                              {q.x(), q.y(), q.z(), q.w()},
                              from_bullet(body.getLinearVelocity()),
                              from_bullet(body.getAngularVelocity())});
        }
        return states;
    }

    double base_load() const override {
        double load = 0;
        for (const btJointFeedback& feedback : base_) load += feedback.m_appliedForceBodyA.y();
        return load;
    }

private:
    void add_body(btCollisionShape& shape, double mass, const Pose& pose) {
        btVector3 inertia(0, 0, 0);
        if (mass > 0) shape.calculateLocalInertia(btScalar(mass), inertia);
        btRigidBody::btRigidBodyConstructionInfo info(btScalar(mass), nullptr, &shape, inertia);
        info.m_startWorldTransform = to_bullet(pose);
        info.m_friction = btScalar(std::sqrt(scenes::unbreakable_brick.friction)); // Bullet multiplies a pair's values.
        btRigidBody& body = bodies_.emplace_back(info);
        if (mass > 0) body.setActivationState(DISABLE_DEACTIVATION);
        world_.addRigidBody(&body);
    }

    const scenes::RigidScene& scene_;
    Settings settings_;
    std::uint64_t steps_ = 0;
    btBoxShape ground_{btVector3(200, 1, 200)};
    std::map<std::array<double, 3>, btBoxShape> boxes_;
    std::deque<btRigidBody> bodies_;
    std::deque<btFixedConstraint> joints_;
    std::deque<btJointFeedback> base_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broad_phase_;
    btSequentialImpulseConstraintSolver solver_;
    btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

const PeerRegistration bullet([](const scenes::RigidScene& scene) -> std::unique_ptr<Engine> {
    // The cheapest known with which Bullet ends within 2% and 1 cm; for the pile, its defaults.
    const std::map<std::string, Settings> settings{
        {"chimney", {20, 10}}, {"wall", {16, 10}}, {"pile", {1, 10}}, {"pyramid", {4, 20}}};
    const auto found = settings.find(scene.name);
    return found == settings.end() ? nullptr : std::make_unique<BulletEngine>(scene, found->second);
});

} // namespace
} // namespace spall::bench
