// The options that choose an animation's form, and the folders that some forms need.
#include "cli/command.h"

namespace spall {
namespace {

class DeliveryCommand : public Command {
protected:
    void SetUp() override {
        Command::SetUp();
        scratch.write(
            "s.json",
            R"({"delivery": {"frame_rate": 24, "speed": 0.5}, "bodies": [{"box": [1, 1, 1], "material": "brick"}]})");
    }
    double described(const std::string& key) {
        return JsonDocument(scratch.read("a/vat/vat.json"), "vat").root()[key].number();
    }
};

TEST_F(DeliveryCommand, OptionsReplaceTheScenesOwnAndLeaveTheTakeAlone) {
    ASSERT_EQ(spall("run s.json --steps 30 --vat a/vat --report slow.json"), 0) << err;
    EXPECT_EQ(described("frame_count"), 25);
    ASSERT_EQ(spall("run s.json --steps 30 --vat a/vat/ --speed 0.25:1,0.25:0.125 -o s.usda --report ramp.json"), 0)
        << err;
    EXPECT_EQ(described("frame_count"), 6 + 48 + 1);
    EXPECT_EQ(described("frame_rate"), 24);
    expect_parts(scratch.read("s.usda"), {"endTimeCode = 54", "@s_textures/brick.png@"});
    EXPECT_TRUE(scratch.read("s_textures/brick.png").starts_with("\x89PNG"));
    const auto hash = [&](const std::string& name) {
        return std::string(JsonDocument(scratch.read(name), name).root()["state_hash"].text());
    };
    EXPECT_EQ(hash("slow.json"), hash("ramp.json"));
}

TEST_F(DeliveryCommand, PointsComeAsATable) {
    scratch.write(
        "drop.json",
        R"({"bodies": [{"sphere": 0.1, "position": [2, 0.1, 3], "velocity": [0, -1, 0], "material": "wood"}]})");
    ASSERT_EQ(spall("run drop.json --steps 1 --speed 0.016666666666666666 --points -"), 0) << err;
    expect_parts(out, {"set,time,x,y,z,", "\nhits,1,2,", ",wood\n"});
}

TEST_F(DeliveryCommand, FaultsAreFoundBeforeTheRun) {
    const std::string run = "run s.json --steps 100000000 ";
    expect_bad_input(run + "-o a.glb", {"frames", "limit"});
    expect_bad_input("run brick-wall --steps 1000000 --vat v", {"8192 x 8192"});
    expect_bad_input(run + "--vat box.obj/v", {"box.obj is a file"});
    expect_bad_input(run + "--vat v -o v", {"two outputs"});
    expect_bad_input(run + "--vat . -o mesh.glb", {"two outputs"});
    expect_bad_input(run + "--vat v/..", {"no folder v"});
    expect_bad_input(run + "--vat -", {"folder"});
    expect_bad_input(run + "--skinned -o a.usdz", {"--skinned"});
    expect_bad_input(run + "--speed 2:1,1:1", {"--speed"});
    expect_bad_input("fracture box.obj -o a.usdz", {".glb"});
    EXPECT_FALSE(std::filesystem::exists(scratch.path / "v"));
    ASSERT_EQ(spall("run s.json --steps 1 --vat v --skinned --tolerance 0.1"), 0);
    expect_parts(err, {"--skinned has no effect", "--tolerance has no effect"});
}

TEST_F(DeliveryCommand, NoFileOfAFolderReplacesAnInput) {
    ASSERT_EQ(spall("run s.json --steps 1 -o s.usda --vat v"), 0) << err;
    const std::string mesh = scratch.read("v/mesh.glb");
    expect_bad_input("smash v/mesh.glb --vat v", {"v/mesh.glb: is an input"});
    EXPECT_EQ(scratch.read("v/mesh.glb"), mesh);

    scratch.write("m.mtl", "newmtl m\nmap_Kd s_textures/brick.png\n");
    scratch.write("m.obj", "mtllib m.mtl\nusemtl m\n" + box_obj);
    scratch.write(
        "t.json",
        R"({"bodies": [{"box": [1, 1, 1], "material": "brick"}], "models": [{"file": "m.obj", "pieces": 1}]})");
    const std::string layer = scratch.read("s.usda");
    expect_bad_input("run t.json --steps 1 -o s.usda", {"s_textures/brick.png: is an input"});
    EXPECT_EQ(scratch.read("s.usda"), layer);
}

} // namespace
} // namespace spall
