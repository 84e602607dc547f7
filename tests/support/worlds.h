// Helpers for tests that use a World as a game would, on either back end.
#pragma once

#include <spall/world.h>
#ifdef SPALL_HAS_GPU
#include <spall/gpu.h>
#endif

#include <gtest/gtest.h>

#include <stdexcept>

namespace spall::test {

inline constexpr double g = 9.81;

/// Ends the test with the error's message.
template <class T> T must(Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message);
    return *std::move(result);
}
inline void must(const Status& status) {
    if (!status) throw std::runtime_error(status.error().message);
}

template <class Outcome> testing::AssertionResult refused(const Outcome& outcome, std::string_view cause) {
    if (outcome) return testing::AssertionFailure() << "it was accepted";
    if (outcome.error().message.find(cause) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << outcome.error().message;
}

inline testing::AssertionResult near(Vec3 actual, Vec3 expected, double tolerance) {
    if (length(actual - expected) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << actual.x << ", " << actual.y << ", " << actual.z << " is not within "
                                       << tolerance << " of " << expected.x << ", " << expected.y << ", " << expected.z;
}

inline World cpu_world(const WorldDef& def = {}) { return must(World::create(def)); }
inline const WorldDef empty_space{.gravity = {}, .ground = false};

inline void run(World& world, int steps) {
    for (int i = 0; i < steps; ++i) must(world.step());
}
inline void run_for(World& world, double seconds) { run(world, static_cast<int>(std::lround(seconds / world.dt()))); }

inline BodyId add_box(World& world, Vec3 position, Vec3 size = {1, 1, 1}, const Material& material = {},
                      Motion motion = Motion::dynamic) {
    return must(world.add(BodyDef{.shape = Box{size}, .position = position, .material = material, .motion = motion}));
}
inline Vec3 position_of(const World& world, BodyId body) { return must(world.state(body)).position; }
inline Vec3 velocity_of(const World& world, BodyId body) { return must(world.state(body)).velocity; }

/// Sums over the dynamic bodies. Angular momentum is about the origin.
struct Totals {
    double mass = 0;
    Vec3 momentum, angular_momentum;
    double kinetic_energy = 0, potential_energy = 0;

    explicit Totals(const World& world) {
        for (const BodyId body : world.bodies()) {
            const BodyInfo info = must(world.info(body));
            if (info.motion != Motion::dynamic) continue;
            const BodyState state = must(world.state(body));
            const Vec3 centre = Pose{state.position, state.rotation} * info.mass.centre;
            const Vec3 spin = state.rotation * (info.mass.inertia * (inverse(state.rotation) * state.angular_velocity));
            const Vec3 linear = state.velocity * info.mass.mass;
            mass += info.mass.mass;
            momentum += linear;
            angular_momentum += spin + cross(centre, linear);
            kinetic_energy += (dot(linear, state.velocity) + dot(spin, state.angular_velocity)) / 2;
            potential_energy -= info.mass.mass * dot(world.gravity(), centre);
        }
    }
};

/// Equal boxes in rows, columns and layers, bonded face to face, with the lowest corner at the origin.
/// Piece (x, y, z) has the index x + counts.x * (y + counts.y * z).
inline Asset block_grid(Vector3<int> counts, Vec3 size, const Material& material, bool fixed_base = false) {
    Asset asset{.materials = {material}};
    const Vector3<int> strides{1, counts.x, counts.x * counts.y};
    for (int index = 0; index < strides.z * counts.z; ++index) {
        const Vector3<int> cell{index % counts.x, index / counts.x % counts.y, index / strides.z};
        const Vec3 centre{(cell.x + 0.5) * size.x, (cell.y + 0.5) * size.y, (cell.z + 0.5) * size.z};
        asset.pieces.push_back({.shape = Box{size}, .pose = {centre}, .fixed = fixed_base && cell.y == 0});
        for (int axis = 0; axis < 3; ++axis) {
            if (cell[axis] == 0) continue;
            Patch patch{.area = size.x * size.y * size.z / size[axis]};
            patch.normal[axis] = 1;
            patch.centroid = centre - patch.normal * (size[axis] / 2);
            for (const int across : {(axis + 1) % 3, (axis + 2) % 3}) {
                patch.second_moment[across][across] = patch.area * size[across] * size[across] / 12;
            }
            asset.bonds.push_back({std::uint32_t(index - strides[axis]), std::uint32_t(index), patch});
        }
    }
    return asset;
}

/// A fixture that runs each test on every back end of this build: see SPALL_ON_EACH_BACKEND.
class OnEachBackend : public testing::TestWithParam<std::string> {
protected:
    static std::shared_ptr<Backend> make_backend() {
#ifdef SPALL_HAS_GPU
        if (GetParam() == "gpu") return must(make_gpu_backend(*device()));
#endif
        return nullptr;
    }
    static World make_world(WorldDef def = {}) {
        def.backend = make_backend();
        return must(World::create(def));
    }

#ifdef SPALL_HAS_GPU
    void SetUp() override {
        if (GetParam() != "gpu") return;
        if (!device()) GTEST_SKIP() << device().error().message;
        if (const auto backend = make_gpu_backend(*device()); !backend) GTEST_SKIP() << backend.error().message;
    }

private:
    static const Result<std::shared_ptr<GpuDevice>>& device() {
        static const auto opened = open_gpu();
        return opened;
    }
#endif
};

} // namespace spall::test

#define SPALL_ON_BACKEND(prefix, suite, backend)                                                                       \
    INSTANTIATE_TEST_SUITE_P(prefix, suite, testing::Values(backend), [](const auto& test) { return test.param; })
#ifdef SPALL_HAS_GPU
#define SPALL_ON_EACH_BACKEND(suite)                                                                                   \
    SPALL_ON_BACKEND(SlowGpu, suite, "gpu");                                                                           \
    SPALL_ON_BACKEND(Cpu, suite, "cpu")
#else
#define SPALL_ON_EACH_BACKEND(suite) SPALL_ON_BACKEND(Cpu, suite, "cpu")
#endif
