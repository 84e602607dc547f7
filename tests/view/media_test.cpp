// Runs the real program: in a window on a virtual X server, and without one.
#include "core/text.h"
#include "gpu/native_context.h"
#include "io/scratch.h"
#include "render/picture.h"

#include <SDL3/SDL_process.h>
#include <SDL3/SDL_timer.h>
#include <sys/wait.h>

namespace spall {
namespace {

/// A wall of 8 x 8 blocks in weak mortar, which a ball hits in step 4 if `shot`.
std::string wall_scene(bool shot) {
    std::string text = R"({"auto_bond": true, "materials": {"weak": {"base": "brick", "tensile_strength": 1e5,
        "shear_strength": 1e5}}, "bodies": [{"box": [3, 0.2, 0.5], "position": [0, 0.1, 0], "fixed": true})";
    for (int row = 0; row < 8; ++row) {
        for (int column = 0; column < 8; ++column) {
            text += concat(R"(,{"box": [0.3, 0.2, 0.15], "material": "weak", "position": [)", 0.3 * column - 1.05, ",",
                           0.3 + 0.2 * row, ",0]}");
        }
    }
    return text +
           (shot ? R"(], "events": [{"step": 1, "fire": {"from": [0, 1, 3], "velocity": [0, 0, -50]}}]})" : "]}");
}

/// The share of bytes that differ by more than noise.
double share_changed(std::string_view a, std::string_view b) {
    std::size_t changed = 0;
    for (std::size_t i = 0; i < a.size(); ++i) changed += std::abs(std::uint8_t(a[i]) - std::uint8_t(b.at(i))) > 24;
    return double(changed) / double(a.size());
}

/// Ends with the test.
class Background {
public:
    explicit Background(const std::string& command) {
        const std::array<const char*, 4> words{"sh", "-c", command.c_str(), nullptr};
        process_ = SDL_CreateProcess(words.data(), false);
    }
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;
    ~Background() {
        if (!exit_status()) SDL_KillProcess(process_, false);
        SDL_WaitProcess(process_, true, nullptr);
        SDL_DestroyProcess(process_);
    }
    std::optional<int> exit_status() const {
        int status = 0;
        return SDL_WaitProcess(process_, false, &status) ? std::optional(status) : std::nullopt;
    }

private:
    SDL_Process* process_;
};

template <class Condition> bool eventually(const Condition& condition) {
    for (int tries = 0; tries < 600; ++tries) {
        if (condition()) return true;
        SDL_Delay(200);
    }
    return false;
}

class SlowMedia : public testing::Test {
protected:
    void SetUp() override {
        if (const auto context = NativeContext::open(); !context) GTEST_SKIP() << context.error().message;
        scratch.write("wall.json", wall_scene(false));
        scratch.write("shot.json", wall_scene(true));
        const auto folder = std::filesystem::canonical(testing::internal::GetArgvs()[0]).parent_path();
        program = concat("'", (folder / "../spall").string(), "' ");
    }

    std::string in_scratch(const std::string& command) const {
        return concat("cd '", scratch.path.string(), "' && ", command);
    }
    int shell(const std::string& command) {
        const int status = std::system(in_scratch("(" + command + ") >out 2>&1").c_str());
        out = scratch.read("out");
        return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }
    render::Picture picture(const std::string& name) const {
        return value_of(render::decode_picture(read_file(scratch.path / name)));
    }

    Scratch scratch;
    std::string program, out;
};

TEST_F(SlowMedia, AClickInTheRealWindowBreaksBondsAndChangesThePicture) {
    if (shell("command -v Xvfb && command -v xdotool") != 0) GTEST_SKIP() << "Xvfb and xdotool are not installed";
    scratch.write("display", "");
    // It would reset each time that xdotool leaves, and turn away a viewer that connects just then.
    const Background server(
        in_scratch("exec Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 800x200x24 -fbdir . >display 2>x"));
    ASSERT_TRUE(eventually([&] { return scratch.read("display").ends_with('\n'); }));
    const std::string on_display = concat("export DISPLAY=:", std::stoi(scratch.read("display")), " && ");
    const Background viewer(in_scratch(on_display + "SDL_VIDEO_DRIVER=x11 SDL_AUDIO_DRIVER=dummy exec " + program +
                                       "view wall.json --resolution 800x200 --png last.png >log 2>&1"));
    const auto title_matches = [&](const std::string& pattern) {
        return eventually([&] {
                   return viewer.exit_status() || shell(on_display + "xdotool search --name '" + pattern + "'") == 0;
               }) &&
               !viewer.exit_status();
    };
    ASSERT_TRUE(title_matches(" 0 bonds broken")) << scratch.read("log");
    const std::string window = out.substr(0, out.find('\n'));

    // The middle of the screen, clear of the panel and its changing figures. The file ends with the pixels.
    const auto screen = [&] {
        const std::string file = scratch.read("Xvfb_screen0");
        std::string middle;
        for (std::size_t row = 0; row < 200; ++row) middle += file.substr(file.size() - 4 * (800 * row + 480), 4 * 160);
        return middle;
    };
    const auto changes_from = [&](const std::string& before, double share) {
        return eventually([&] { return share_changed(before, screen()) > share; });
    };
    ASSERT_TRUE(changes_from(std::string(screen().size(), 0), 0.7));
    const std::string whole = screen();
    SDL_Delay(500);
    ASSERT_LT(share_changed(whole, screen()), 0.002) << "the picture changed by itself";

    ASSERT_EQ(shell(on_display + "xdotool windowfocus --sync " + window + " mousemove 400 100 click 1"), 0) << out;
    EXPECT_TRUE(title_matches(" [1-9][0-9]* bonds broken"));
    EXPECT_TRUE(changes_from(whole, 0.02));
    ASSERT_EQ(shell(on_display + "xdotool key q"), 0) << out;
    ASSERT_TRUE(eventually([&] { return viewer.exit_status().has_value(); }));
    EXPECT_EQ(viewer.exit_status(), 0) << scratch.read("log");
    EXPECT_EQ(picture("last.png").width, 800U);
}

TEST_F(SlowMedia, PicturesHaveTheSizeAndTheViewThatWereAskedFor) {
    ASSERT_EQ(shell(program + "run shot.json --steps 20 --sheet 2 --resolution 200x100 --loads --png a.png"), 0) << out;
    EXPECT_EQ(picture("a.png").width, 200U);
    EXPECT_EQ(picture("a.png").height, 50U);

    scratch.write("box.obj", box_obj);
    const std::string fracture = program + "fracture box.obj -o b.glb --pieces 9 --resolution 96x64 --camera 9,4,9 ";
    ASSERT_EQ(shell(fracture + "--png whole.png && " + fracture + "--explode 1 --png apart.jpg"), 0) << out;
    EXPECT_GT(share_changed(as_text(picture("whole.png").texels), as_text(picture("apart.jpg").texels)), 0.03);
}

TEST_F(SlowMedia, FfmpegReadsTheVideoAndItsSound) {
    if (shell("command -v ffmpeg && command -v ffprobe") != 0) GTEST_SKIP() << "ffmpeg is not installed";
    ASSERT_EQ(
        shell(program + "run shot.json --steps 30 --frame-rate 10 --resolution 65x48 --video 'a $b.mp4' --wav s.wav"),
        0)
        << out;
    ASSERT_EQ(shell("ffprobe -v error -show_streams 'a $b.mp4'"), 0) << out;
    expect_parts(out, {"codec_type=video", "codec_type=audio", "nb_frames=6\n", "width=66"});
    ASSERT_EQ(shell("ffmpeg -i s.wav -af volumedetect -f null -"), 0) << out;
    expect_parts(out, {"Duration: 00:00:00.50", "48000 Hz", "max_volume: -"});
    const double peak = std::stod(out.substr(out.find("max_volume:") + 11));
    EXPECT_TRUE(peak > -20 && peak < -0.5) << peak;
}

TEST_F(SlowMedia, AVideoHasTheFrameRateThatWasAskedForAndEachFrameItsOwnMoment) {
    if (shell("command -v ffmpeg && command -v ffprobe") != 0) GTEST_SKIP() << "ffmpeg is not installed";
    scratch.write("slide.json",
                  R"({"ground": false, "gravity": [0, 0, 0], "bodies": [{"box": [1, 1, 1], "velocity": [12, 0, 0]}]})");
    const std::string film =
        program + "run slide.json --steps 15 --resolution 480x144 --camera 1.5,0,4 --look-at 1.5,0,0 ";
    for (const int rate : {24, 240}) {
        ASSERT_EQ(shell(concat(film, "--video a.mp4 --frame-rate ", rate)), 0) << out;
        ASSERT_EQ(shell("ffprobe -v error -show_streams -select_streams v a.mp4"), 0) << out;
        expect_parts(out, {concat("r_frame_rate=", rate, "/1\n"), concat("nb_frames=", rate / 4 + 1, "\n")});
    }
    // It drops each frame that is nearly the one before.
    ASSERT_EQ(shell("ffmpeg -v error -i a.mp4 -vf mpdecimate=hi=200:lo=200 -vsync vfr -f framecrc - | grep -c ^0,"), 0)
        << out;
    EXPECT_EQ(std::stoi(out), 61);
    EXPECT_EQ(shell(film + "--video a.gif --frame-rate 240"), 2);
    expect_parts(out, {"--frame-rate", "50"});
}

TEST_F(SlowMedia, AnInterruptedFilmLeavesNoTemporaryFolder) {
    if (shell("command -v ffmpeg") != 0) GTEST_SKIP() << "ffmpeg is not installed";
    std::filesystem::create_directory(scratch.path / "temp");
    shell("TMPDIR=temp " + program +
          "run wall.json --steps 1000000 --resolution 64x48 --video a.mp4 & "
          "until ls temp/.spall*/* || ! kill -0 $!; do sleep 0.05; done; kill $!; wait $!; echo status $?");
    expect_parts(out, {"status 143"});
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path / "temp"));
}

TEST_F(SlowMedia, WhatIsMissingIsNamedAndOldFilesStay) {
    scratch.write("old.mp4", "old");
    EXPECT_EQ(shell("PATH=/absent " + program + "run wall.json --steps 1 --video old.mp4"), 1);
    expect_parts(out, {"needs ffmpeg"});
    EXPECT_EQ(scratch.read("old.mp4"), "old");
    EXPECT_EQ(shell(program + "run wall.json --steps 1 --video film.txt"), 2);
    expect_parts(out, {"film.txt", ".mp4"});
    EXPECT_EQ(shell(program + "run wall.json --steps 1 --moments 0,5 --png a.png"), 2);
    expect_parts(out, {"step 5"});
#ifdef __linux__
    const std::string without_adapter = "VK_DRIVER_FILES=/absent " + program;
    EXPECT_EQ(shell(without_adapter + "run wall.json --steps 1 --png a.png"), 1);
    expect_parts(out, {"nothing to draw with"});
    EXPECT_EQ(shell(without_adapter + "run wall.json --steps 1 --wav a.wav"), 0) << out;
    EXPECT_EQ(shell("SDL_VIDEO_DRIVER=absent " + program + "view wall.json"), 1);
    expect_parts(out, {"no window", "--png"});
#endif
}

} // namespace
} // namespace spall
