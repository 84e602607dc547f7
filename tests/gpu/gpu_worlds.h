// A fixture whose tests share one device, and skip where there is none.
#pragma once

#include "support/worlds.h"

namespace spall::test {

class OnTheGpu : public testing::Test {
protected:
    void SetUp() override {
        if (!device()) GTEST_SKIP() << device().error().message;
    }
    static const Result<std::shared_ptr<GpuDevice>>& device() {
        static const auto opened = open_gpu();
        return opened;
    }
    static World gpu_world(WorldDef def = {}) {
        def.backend = must(make_gpu_backend(*device()));
        return must(World::create(def));
    }
};

inline double top_speed(const World& world) {
    double speed = 0;
    for (const BodyId body : world.bodies()) speed = std::max(speed, length(velocity_of(world, body)));
    return speed;
}

} // namespace spall::test
