// The command loses nothing, and passes over nothing in silence.
#include "cli/command.h"

#include <csignal>

namespace spall {
namespace {

namespace fs = std::filesystem;

bool has_temporary_files(const fs::path& folder) {
    return std::ranges::any_of(fs::recursive_directory_iterator(folder), [](const fs::directory_entry& entry) {
        return entry.path().filename().string().starts_with(".spall");
    });
}

TEST_F(Command, NoOutputReplacesAnythingThatTheRunRead) {
    scratch.write("wood.png", "\x89PNG\r\n\x1A\n pixels");
    scratch.write("box.mtl", "newmtl wood\nmap_Kd wood.png\n");
    scratch.write("painted.obj", "mtllib box.mtl\nusemtl wood\n" + box_obj);
    scratch.write("seeds.txt", "0.5 1 1\n0.5 1 2\n");
    scratch.write("car.json", as_text(read_file(source_folder() / "scenes/vehicles/sedan.json")));
    const std::array<float, 12> corners{0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1};
    scratch.write("sheet.bin", {reinterpret_cast<const char*>(corners.data()), sizeof corners});
    scratch.write("sheet.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}], "buffers": [{"byteLength": 48, "uri": "sheet.bin"}]})");
    ASSERT_EQ(spall("fracture box.obj --pieces 2 -o wall.glb"), 0) << err;
    scratch.write("scene.json",
                  R"({"models": [{"file": "wall.glb"}, {"file": "painted.obj", "pieces": 2, "position": [9, 0, 0]},
        {"file": "sheet.gltf", "pieces": 2, "position": [-9, 0, 0]}],
        "vehicles": [{"model": "car.json", "skin": "box.obj", "position": [0, 0, 20]}]})");
    ASSERT_EQ(spall("run scene.json --steps 0 --save first.save"), 0) << err;
    fs::create_directory_symlink(".", scratch.path / "here");

    const std::string run = "run scene.json --steps 0 --resume first.save ";
    const std::vector<std::pair<std::string, std::string>> readers{
        {run, "scene.json"},
        {run, "wall.glb"},
        {run, "box.mtl"},
        {run, "wood.png"},
        {run, "sheet.bin"},
        {run, "car.json"},
        {run, "box.obj"},
        {run, "first.save"},
        {"smash painted.obj --steps 0 ", "box.mtl"},
        {"fracture box.obj --seeds seeds.txt -o new.glb ", "seeds.txt"},
        {"fracture box.obj sheet.gltf --pieces 2 -o cut ", "sheet.bin"}};
    for (const auto& [command, input] : readers) {
        const std::string before = scratch.read(input);
        for (const char* alias : {"soft", "hard"}) fs::remove(scratch.path / alias);
        fs::create_symlink(input, scratch.path / "soft");
        fs::create_hard_link(scratch.path / input, scratch.path / "hard");
        expect_bad_input(concat(command, "--report ", input), {input});
        expect_bad_input(concat(command, "--report here/soft"), {"is an input", input});
        expect_bad_input(concat(command, "--report hard"), {"is an input", input});
        EXPECT_EQ(scratch.read(input), before) << input;
    }
    expect_bad_input("run scene.json -o wall.glb", {"wall.glb: is an input"});
    expect_bad_input(run + "--save first.save", {"first.save: is an input"});
    // One model's output is what a later one reads.
    fs::create_symlink("../sheet.bin", scratch.path / "cut/box.glb");
    expect_bad_input("fracture box.obj sheet.gltf --pieces 2 --threads 1 -o cut", {"cut/box.glb: is an input"});
    EXPECT_EQ(scratch.read("sheet.bin").size(), sizeof corners);
    EXPECT_FALSE(fs::exists(scratch.path / "new.glb"));
    EXPECT_FALSE(has_temporary_files(scratch.path));
}

TEST_F(Command, AnOutputsNameCannotPromiseAnotherFormat) {
    scratch.write("s.json", "{}");
    for (const char* name : {"x.usd", "x.abc", "x.USDC", "x.gltf", "x.blend"}) {
        expect_bad_input(concat("run s.json -o ", name), {name, ".glb"});
        expect_bad_input(concat("fracture box.obj -o ", name), {name, ".glb"});
    }
    expect_bad_input("run s.json --png x.exr", {"x.exr", ".png"});
    expect_bad_input("run s.json --wav x.mp3", {"x.mp3", ".wav"});
    expect_bad_input("run s.json --report x.csv", {"x.csv", ".json"});
    expect_bad_input("run s.json --save x.json", {"x.json", ".save"});
    expect_bad_input("run s.json -o - --report /dev/stdout", {"two outputs"});
    EXPECT_EQ(spall("run s.json --steps 1 -o X.GLB --report report.txt --save state.bin"), 0) << err;
    EXPECT_EQ(spall("run s.json --steps 1 -o plain --report /dev/null --save -"), 0) << err;
    EXPECT_TRUE(out.starts_with("SPALLSCN"));
    EXPECT_EQ(out.find("Ran 1 step"), std::string::npos);
}

TEST_F(Command, TextThatCannotBeWrittenFailsTheCommand) {
    scratch.write("s.json", "{}");
    EXPECT_EQ(spall("run s.json --steps 1 --report r.json >&-"), 1);
    expect_parts(err, {"standard output cannot be written"});
    EXPECT_TRUE(scratch.read("r.json").starts_with("{"));
    if (!fs::exists("/dev/full")) GTEST_SKIP() << "there is no /dev/full";
    for (const char* command :
         {"run s.json --steps 1", "fracture box.obj --pieces 2 -o cut.glb", "--help", "--version"})
        EXPECT_EQ(spall(concat(command, " >/dev/full")), 1) << command;
    EXPECT_EQ(spall("run s.json --steps 1 --report - 2>/dev/full"), 1);
    EXPECT_EQ(spall("run s.json --steps 1 -q >/dev/full"), 0);
}

TEST_F(Command, AnInterruptLeavesOldOutputsAndNoTemporaryFile) {
    scratch.write("s.json", "{}");
    scratch.write("old.glb", "old");
    ASSERT_EQ(shell("mkfifo unread"), 0);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // With nobody reading the pipe, the program waits with its other output staged.
        shell(concat("sh -c '(until ls .spall* >/dev/null 2>&1 || ! kill -0 $$; do sleep 0.01; done; kill -", signal,
                     " $$) & exec \"$0\" run s.json --steps 1 -o old.glb --report unread' ", program(), "; echo $?"));
        EXPECT_EQ(out, concat(128 + signal, "\n"));
        EXPECT_FALSE(has_temporary_files(scratch.path));
        EXPECT_EQ(scratch.read("old.glb"), "old");
    }
}

TEST_F(Command, OptionsAndKeysWithNoEffectAreWarnedOf) {
    ASSERT_EQ(spall("fracture box.obj --pieces 3 -o cut.glb"), 0) << err;
    scratch.write("seeds.txt", "0.5 1 1\n0.5 1 2\n");
    scratch.write("late.json", R"({"events": [{"step": 900, "gravity": [0, 0, 0]}]})");
    scratch.write("low.json", R"({"models": [{"file": "cut.glb", "fixed_below": -1}]})");
    scratch.write("hit.json",
                  R"({"models": [{"file": "cut.glb"}], "events": [{"step": 1, "damage": {"position": [0, 1, 0]}}]})");
    for (const auto& [command, warning] : std::vector<std::pair<std::string, std::string>>{
             {"run late.json --steps 1 --frame-rate 24", "--frame-rate has no effect without --video"},
             {"run late.json --steps 1 --sheet 4", "--sheet has no effect without --png"},
             {"run late.json", "events[0].gravity: has no effect: it is due at step 900"},
             {"run low.json --steps 1", "fixed_below: has no effect"},
             {"run hit.json --steps 1", "events[0].damage: has no effect"},
             {"fracture box.obj -o a.glb --seeds seeds.txt --pieces 9", "--pieces has no effect: the seeds"},
             {"fracture box.obj -o a.glb --pieces 3 --impact 0,1,1", "--impact has no effect"},
             {"fracture box.obj -o a.glb --pieces 3 --branching 3", "--branching has no effect"},
             {"smash cut.glb --steps 0 --interior-color 1,0,0", "already fractured"}}) {
        EXPECT_EQ(spall(command + " -q"), 0) << err;
        expect_parts(err, {"warning: ", warning});
        EXPECT_EQ(std::ranges::count(err, '\n'), 1) << err;
    }
}

TEST_F(Command, ABodyThatGoesWrongFailsTheRunEvenQuietly) {
    scratch.write("s.json", R"({"ground": false, "bodies": [{"name": "mote", "sphere": 0.001}],
        "events": [{"step": 2, "impulse": {"body": "mote", "impulse": [1e9, 0, 0]}}]})");
    EXPECT_EQ(spall("run s.json --steps 3 -q --report r.json"), 1);
    expect_parts(err, {"\"mote\"", "step 2"});
    EXPECT_EQ(JsonDocument(scratch.read("r.json"), "report").root()["failed_count"].whole(), 1U);
    EXPECT_EQ(reported("run s.json --steps 1", "failed_count"), 0);
}

} // namespace
} // namespace spall
