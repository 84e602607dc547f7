// Random trees and loops of every kind of joint stay joined, and gain no energy.
#include "core/algebra.h"
#include "core/random.h"
#include "support/worlds.h"

namespace spall::test {
namespace {

constexpr double link_length = 0.5;

struct LinkageDef {
    std::uint64_t seed = 1;
    bool loops = false;
    double mass_ratio = 1, spin = 0;
};

/// Five links that collide with nothing. The first hangs from the world in every second one.
class Linkage {
public:
    Linkage(World& world, const LinkageDef& def) : world_(world), random_(def.seed) {
        for (std::uint32_t i = 0; i < 5; ++i) {
            const BodyId parent = i > 0 ? links_[random_.below(i)] : BodyId{};
            const Vec3 from = pose(parent).position, centre = from + random_.direction() * link_length;
            // The first two span the whole ratio.
            const double mass = std::pow(def.mass_ratio, i < 2 ? (i + def.seed / 2) % 2 : random_.uniform());
            BodyDef link{Box{random_.in_box({link_length, 0.1, 0.1}, {link_length, 0.3, 0.3})}, centre,
                         random_.rotation()};
            link.angular_velocity = random_.direction();
            link.angular_velocity *= random_.uniform(0, def.spin);
            link.filter.mask = 0;
            links_.push_back(must(world.add_body(weighing(mass, link))));
            if (i > 0 || def.seed % 2 == 0) join(links_.back(), parent);
        }
        if (def.loops) join(links_[4], links_[random_.below(2)]);
    }

    double energy() const {
        double energy = Totals(world_).energy();
        for (const Tie& tie : ties_) energy += tie.law.stiffness * square(length(parting(tie)) - tie.length) / 2;
        return energy;
    }

    double widest_gap() const {
        double widest = 0;
        for (const Tie& tie : ties_) {
            const Vec3 parted = parting(tie);
            double gap = length(parted);
            if (tie.law.kind == JointKind::spring) continue;
            if (tie.law.kind == JointKind::distance) gap = std::abs(gap - tie.length);
            if (tie.law.kind == JointKind::slider) {
                const Vec3 axis = pose(tie.a).rotation * tie.axis;
                gap = length(parted - axis * std::clamp(dot(parted, axis), tie.law.lower, tie.law.upper));
            }
            widest = std::max(widest, gap);
        }
        return widest;
    }

private:
    /// Its vectors are in the bodies' frames.
    struct Tie {
        BodyId a, b;
        Vec3 on_a, on_b, axis;
        double length;
        JointLaw law;
    };

    Pose pose(BodyId body) const { return body ? pose_of(world_, body) : Pose{}; }
    Vec3 parting(const Tie& tie) const { return pose(tie.a) * tie.on_a - pose(tie.b) * tie.on_b; }

    void join(BodyId a, BodyId b) {
        const Vec3 from = pose(a).position, way = pose(b).position - from;
        JointDef def{a, b, from + way / 2.0, {}, random_.direction(), {JointKind(random_.below(6))}};
        const JointKind kind = def.law.kind;
        if (kind == JointKind::slider || (kind == JointKind::hinge && random_.below(2) == 0)) {
            def.law.lower = -random_.uniform(0.05, 0.25);
            def.law.upper = random_.uniform(0.05, 0.25);
        }
        if (kind == JointKind::ball && random_.below(2) == 0) def.law.swing = random_.uniform(0.3, 1.5);
        if (kind == JointKind::spring) def.law.stiffness = random_.uniform(100, 10000);
        if (kind >= JointKind::distance) {
            def.anchor = from + way * 0.2;
            def.anchor_b = from + way * 0.8;
        }
        must(world_.add_joint(def));
        const Vec3 far = def.anchor_b.value_or(def.anchor);
        ties_.push_back({a, b, inverse(pose(a)) * def.anchor, inverse(pose(b)) * far,
                         inverse(pose(a).rotation) * def.axis, length(far - def.anchor), def.law});
    }

    World& world_;
    Random random_;
    std::vector<BodyId> links_;
    std::vector<Tie> ties_;
};

class SlowLinkages : public OnEachBackend {
protected:
    static void expect_to_hold(double mass_ratio, double spin, std::uint64_t first = 0, std::uint64_t most = 24) {
        const std::uint64_t count = std::min<std::uint64_t>(most, GetParam() == "cpu" ? 24 : 2);
        for (std::uint64_t seed = first; seed < first + count; ++seed) {
            World world = make_world({.ground = false});
            const Linkage linkage(world, {seed, seed % 3 == 1, mass_ratio, spin});
            const Totals start(world);
            const double energy = linkage.energy(), scale = start.kinetic_energy + start.mass * g * link_length;
            double gap = 0, gain = 0;
            for (int step = 0; step < 60; ++step) {
                run(world, 1);
                gap = std::max(gap, linkage.widest_gap());
                gain = std::max(gain, linkage.energy() - energy);
            }
            EXPECT_LT(gap / link_length, 0.01) << "seed " << seed;
            EXPECT_LT(gain / scale, 0.01) << "seed " << seed;
        }
    }
};
SPALL_ON_EACH_BACKEND(SlowLinkages);

TEST_P(SlowLinkages, OfLikeMassesHold) { expect_to_hold(1, 10); }
TEST_P(SlowLinkages, HoldAtAMassRatioOfAThousand) { expect_to_hold(1000, 10); }
TEST_P(SlowLinkages, HoldAtThreeHundredRadiansASecond) { expect_to_hold(1, 300); }
TEST_P(SlowLinkages, HoldUnderBothAtOnce) { expect_to_hold(1000, 300); }
TEST_P(SlowLinkages, HoldWhenTurningFlingsASliderIntoItsLimit) { expect_to_hold(1, 300, 176, 1); }

} // namespace
} // namespace spall::test
