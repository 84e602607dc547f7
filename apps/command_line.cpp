// The only file that includes CLI11, which is slow to compile.
#include "commands.h"
#include "io/files/files.h"
#include "player/physics_json.h"
#include "text/numbers.h"
#include "text/words.h"

#include <CLI/CLI.hpp>

namespace spall::app {
namespace {

/// The text given to an option, and the ways to read it.
struct Value {
    std::string option;
    std::string text;

    template <class... Parts> [[noreturn]] void fail(const Parts&... parts) const { refuse(option, ": ", parts...); }

    template <class Number> Number parse(Number low, Number high, std::string_view described) const {
        Number value{};
        if (parse_number(text, value) != std::errc{} || !(value >= low && value <= high)) {
            fail("expected ", described, " from ", low, " to ", high, ", not ", in_quotes(text));
        }
        return value;
    }
    std::uint64_t whole(std::uint64_t low, std::uint64_t high) const { return parse(low, high, "a whole number"); }
    int count(int low, int high) const { return parse(low, high, "a whole number"); }
    double number(double low, double high) const { return parse(low, high, "a number"); }

    std::vector<Value> split(char separator, std::size_t count, std::string_view form) const {
        std::vector<Value> parts;
        for (const std::string& part : CLI::detail::split(text, separator))
            parts.push_back({option, CLI::detail::trim_copy(part)});
        if (parts.size() != count) fail("expected ", form, ", not ", in_quotes(text));
        return parts;
    }
    static Vec3 vector_of(std::span<const Value> parts) {
        constexpr double limit = input_limits::coordinate;
        return {parts[0].number(-limit, limit), parts[1].number(-limit, limit), parts[2].number(-limit, limit)};
    }
    Vec3 vector() const { return vector_of(split(',', 3, "three numbers, X,Y,Z")); }
    Vec3 nonzero(Vec3 direction) const {
        if (length(direction) == 0) fail("a direction cannot be zero");
        return direction;
    }
    Vec3 direction() const { return nonzero(vector()); }

    std::size_t choice(std::string_view kind, std::span<const std::string_view> names) const {
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (same_name(names[i], text)) return i;
        }
        fail(unknown_name(kind, text, names));
    }
    std::filesystem::path path() const {
        if (text.empty()) fail("the file name is empty");
        return to_path(text);
    }
};

/// Adds options to one command under one heading.
struct Group {
    CLI::App& command;
    std::string heading;

    CLI::Option* add(const std::string& names, const std::string& form, const std::string& help,
                     const std::function<void(const Value&)>& take) const {
        const auto read = [take, option = names.substr(names.find("--"))](const std::string& text) {
            take({option, text});
        };
        CLI::Option* option = command.add_option_function<std::string>(names, read, help);
        return option->type_name(form)->group(heading)->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    }
    CLI::Option* add_file(const std::string& names, const std::string& help, std::filesystem::path& path) const {
        return add(names, "FILE", help, [&path](const Value& value) { path = value.path(); });
    }
};

template <class Names> std::string listed(const Names& names) {
    std::string text;
    for (const auto& name : names) text += concat(text.empty() ? "" : ", ", name);
    return text;
}

constexpr double longest = 1e6;

void add_model_options(CLI::App& command, Options& options, const std::string& size_default) {
    const Group group{command, "Model"};
    group.add("--size", "METRES", "The longest side; " + size_default,
              [&](const Value& v) { options.model.size = v.number(1e-4, longest); });
    group.add("--material", "NAME", listed(material_preset_names()) + " (default stone)", [&](const Value& v) {
        const auto names = material_preset_names();
        options.model.material = material_preset(names[v.choice("material", names)]);
    });
    group.add("--impact", "X,Y,Z",
              "Where the hit lands, in the file's coordinates (default: near the middle of the +z side)",
              [&](const Value& v) { options.model.fracture.impact = v.vector(); });
    group.add("--direction", "X,Y,Z", "Which way the hit travels (default 0,0,-1)",
              [&](const Value& v) { options.model.fracture.direction = v.direction(); });
}

void add_cutting_options(CLI::App& command, Options& options) {
    FractureDef& def = options.model.fracture;
    const Group cut{command, "Cutting"};
    cut.add("--pieces", "N", "How many cells to cut (default 100)",
            [&](const Value& v) { def.pieces = v.count(1, input_limits::pieces); });
    cut.add("--pattern", "NAME", listed(pattern_names) + " (default uniform)",
            [&](const Value& v) { def.pattern = static_cast<Pattern>(v.choice("pattern", pattern_names)); });
    cut.add("--seed", "N", "The same seed gives the same pieces (default 1)",
            [&](const Value& v) { def.seed = v.whole(0, UINT64_MAX); });
    cut.add("--grain", "X,Y,Z", "The direction of the grain, along which splinters run",
            [&](const Value& v) { def.grain = v.direction(); });
    cut.add_file("--seeds", "Your own cell centres: one X Y Z a line, or a spreadsheet's CSV", options.seeds);
    cut.add("--slice", "X,Y,Z,NX,NY,NZ", "One flat cut, through a point and across a normal", [&](const Value& v) {
        const auto parts = v.split(',', 6, "a point and a normal, X,Y,Z,NX,NY,NZ");
        def.slice = {Value::vector_of(parts), v.nonzero(Value::vector_of(std::span(parts).subspan(3)))};
    });
    cut.add("--depth", "N", "Levels of chunks that break again (default 0)",
            [&](const Value& v) { def.hierarchy.depth = v.count(0, 16); });
    cut.add("--branching", "N", "Into how many a chunk breaks (default 4)",
            [&](const Value& v) { def.hierarchy.branching = v.count(2, 1000); });
    cut.add("--smallest-chunk", "METRES", "A shorter chunk breaks straight into pieces",
            [&](const Value& v) { def.hierarchy.smallest_chunk = v.number(0, longest); });
    cut.add("--seam-strength", "SHARE", "Of the seams between chunks (default 0.5)",
            [&](const Value& v) { def.hierarchy.seam_strength = v.number(1e-3, 1); });
    cut.add("--max-hulls", "N", "Collision hulls for a concave piece (default 8)",
            [&](const Value& v) { def.max_hulls = v.count(1, 256); });

    const Group mend{command, "Repair and fresh faces"};
    mend.add("--fill", "MODE", "What an open mesh encloses: " + listed(fill_names) + " (default automatic)",
             [&](const Value& v) {
                 def.fill = v.text == "auto" ? Fill::automatic : static_cast<Fill>(v.choice("fill", fill_names));
             });
    mend.add("--thickness", "METRES", "Of sheets and shells (default 0.5% of the diagonal)",
             [&](const Value& v) { def.thickness = v.number(1e-9, longest); });
    mend.add("--roughness", "METRES", "The height of bumps on fresh faces (default 0)",
             [&](const Value& v) { def.roughness = v.number(0, longest); });
    mend.add("--interior-colour,--interior-color", "R,G,B", "The linear colour of fresh faces, each from 0 to 1",
             [&](const Value& v) {
                 def.interior = Surface{.name = "interior"};
                 const auto parts = v.split(',', 3, "three numbers, R,G,B");
                 for (std::size_t i = 0; i < 3; ++i)
                     def.interior->base_colour[i] = static_cast<float>(parts[i].number(0, 1));
             });
}

void add_backend_option(const Group& group, Options& options) {
    static constexpr auto backends = std::to_array<std::string_view>({"cpu", "gpu"});
    group.add("--backend", "cpu|gpu", "Where to simulate (default cpu)",
              [&](const Value& v) { options.gpu = v.choice("back end", backends) == 1; });
}

void add_picture_options(CLI::App& command, MediaOptions& media, const std::string& subject) {
    const Group group{command, "Pictures"};
    group.add_file("--png", "Draw " + subject + "; a name ending in .jpg gives a JPEG", media.png);
    group.add("--resolution", "WxH", "In pixels (default 1280x720)", [&](const Value& v) {
        const auto sides = v.split('x', 2, "a width and a height, such as 1280x720");
        media.width = sides[0].count(16, 8192);
        media.height = sides[1].count(16, 8192);
    });
    group.add("--camera", "X,Y,Z", "Where the camera stands", [&](const Value& v) { media.camera = v.vector(); });
    group.add("--look-at", "X,Y,Z", "What the camera looks at", [&](const Value& v) { media.look_at = v.vector(); });
    group.add("--orbit", "AROUND,UP", "The camera's bearing from +z and its height, in degrees (default 32,13)",
              [&](const Value& v) {
                  const auto angles = v.split(',', 2, "two angles, such as 90,20");
                  media.orbit = {angles[0].number(-360, 360), angles[1].number(-90, 90)};
              });
    group.add("--zoom", "FACTOR", "Above 1 is closer (default 1, which fits the scene)",
              [&](const Value& v) { media.zoom = v.number(0.001, 1000); });
    group.add("--explode", "SHARE", "Draw the pieces apart; 0.5 is half as far again",
              [&](const Value& v) { media.explode = v.number(0, 10); });
    command.add_flag("--supersample", media.supersample, "Draw at twice the size and shrink, for finer detail")
        ->group(group.heading);
}

void add_load_view_option(CLI::App& command, MediaOptions& media) {
    command.add_flag("--loads", media.loads, "Colour each piece by how near its bonds are to failing")
        ->group("Pictures");
}

void add_recording_options(CLI::App& command, MediaOptions& media) {
    const Group group{command, "Recordings"};
    group.add("--sheet", "N", "Make --png a contact sheet of N evenly spaced moments",
              [&](const Value& v) { media.sheet = v.count(1, 100); });
    group.add("--moments", "STEP,...", "Make --png a contact sheet of these steps; 0 is the start",
              [&](const Value& v) {
                  const auto count = static_cast<std::size_t>(std::count(v.text.begin(), v.text.end(), ',')) + 1;
                  for (const Value& step :
                       v.split(',', std::min<std::size_t>(count, 100), "up to 100 steps, such as 0,30,90"))
                      media.moments.push_back(step.whole(0, UINT64_MAX));
              });
    group.add_file("--video", "Film the run with ffmpeg, as .mp4, .mov, .mkv, .webm, .gif or .webp", media.video);
    group.add_file("--wav", "Record the run's sound", media.wav);
}

std::vector<SpeedKey> speed_ramp(const Value& value) {
    const auto speed = [](const Value& v) { return v.number(1 / input_limits::retiming, input_limits::retiming); };
    if (value.text.find_first_of(":,") == std::string::npos) return {{0, speed(value)}};
    constexpr std::string_view form = "a speed, or TIME:SPEED pairs such as 1:1,1.2:0.1";
    std::vector<SpeedKey> keys;
    for (const Value& key : value.split(',', std::size_t(std::ranges::count(value.text, ',')) + 1, form)) {
        const auto parts = key.split(':', 2, form);
        keys.push_back({parts[0].number(keys.empty() ? 0 : keys.back().time, 1e9), speed(parts[1])});
    }
    return keys;
}

void add_delivery_options(CLI::App& command, Options& options) {
    DeliveryDef& def = options.delivery;
    const Group group{command, "Animation"};
    group.add_file("-o,--output", "Write the animation, as .glb, .usda or .usdz", options.output);
    command.add_flag("--skinned", options.skinned, "Make the GLB one skinned mesh, with a joint for each piece")
        ->group(group.heading);
    group.add("--vat", "FOLDER", "Write a mesh and vertex animation textures",
              [&](const Value& v) { options.vat = v.path(); });
    group.add_file("--points", "Write breaks, hits and dust as timed points, in CSV", options.points);
    group.add("--frame-rate", "N", "Frames a second (default: a frame for each step, and 30 in a video)",
              [&](const Value& v) { def.frame_rate = v.number(1, input_limits::frame_rate); });
    group.add("--speed", "SPEED|TIME:SPEED,...", "Retime: 0.25 is slow motion, and 1:1,1.2:0.1 ramps down to a tenth",
              [&](const Value& v) { def.speed = speed_ramp(v); });
    group.add("--tolerance", "METRES", "How far leaving out keys may move a vertex (default 0.001)",
              [&](const Value& v) { def.tolerance = v.number(0, longest); });
    command.add_flag("--whole", def.whole, "Show every cut object as one mesh until it cracks, and not only glass")
        ->group(group.heading);
    command.add_flag("--compact", def.compact, "Leave out hulls, bonds, fresh faces' texture and unused vertex data")
        ->group(group.heading);
}

void add_run_options(CLI::App& command, Options& options, const std::string& steps_default) {
    const Group group{command, "Run"};
    group.add("--steps", "N", "How many steps to take; " + steps_default,
              [&](const Value& v) { options.steps = v.whole(0, input_limits::steps); });
    add_backend_option(group, options);
    group.add_file("--report", "Write the final state as JSON; - is standard output", options.report);
    group.add_file("--save", "Save the whole state after the last step", options.save);
    group.add_file("--resume", "Go on from a save of the same scene", options.resume);
    add_delivery_options(command, options);
    add_picture_options(command, options.media, "the last step");
    add_load_view_option(command, options.media);
    add_recording_options(command, options.media);
}

CLI::App& add_command(CLI::App& program, Options& options, Command which, const std::string& name,
                      const std::string& help, const std::string& examples) {
    CLI::App& command = *program.add_subcommand(name, help)->footer(examples);
    command.preparse_callback([&options, which](std::size_t /*arguments*/) { options.command = which; });
    command.allow_extras();
    const Group group{command, command.get_help_ptr()->get_group()};
    group.add("--threads", "N", "How many to use; results do not depend on it (default: all cores)",
              [&](const Value& v) { options.threads = v.count(0, 1024); });
    command.add_flag("--allow-outside-files", options.allow_outside_files,
                     "Let a model read files outside its own folder");
    command.add_flag("-q,--quiet", options.quiet, "Print no summary and no progress");
    return command;
}

void add_commands(CLI::App& program, Options& options, std::vector<std::string>& inputs) {
    const std::string formats = "glTF, GLB, OBJ, STL, PLY or FBX";
    const std::string scenes = "A scene file, or one of: " + listed(built_in_scene_names());
    const auto add_input = [&](CLI::App& command, const std::string& name, const std::string& help) {
        return command.add_option_function<std::string>(
                          name, [&](const std::string& text) { inputs = {text}; }, help)
            ->type_name("");
    };

    CLI::App& smash =
        add_command(program, options, Command::smash, "smash", "Fracture a model, stand it on the ground and shoot it",
                    "Example: spall smash vase.glb --pieces 200 --material ceramic -o smashed.glb");
    add_input(smash, "MODEL", formats + "; a fractured GLB is used as it is");
    add_run_options(smash, options, "by default until all is at rest, and at most 600");
    add_model_options(smash, options, "by default the file's own if that is from 0.25 to 4, and else 1");
    add_cutting_options(smash, options);

    CLI::App& fracture = add_command(program, options, Command::fracture, "fracture", "Cut models into bonded pieces",
                                     "Example: spall fracture pane.obj --pattern shatter --material glass -o pane.glb");
    fracture.add_option("MODEL", inputs, "One or more, as " + formats)->type_name("");
    const Group files{fracture, "Output"};
    files.add_file("-o,--output", "The fractured GLB or, for several models, a folder (required)", options.output);
    files.add_file("--report", "Write counts, mass and repairs as JSON; - is standard output", options.report);
    add_picture_options(fracture, options.media, "the pieces");
    add_model_options(fracture, options, "by default the file's coordinates are kept");
    add_cutting_options(fracture, options);

    CLI::App& run = add_command(program, options, Command::run, "run", "Simulate a scene",
                                "Example: spall run chimney --steps 300 --report report.json");
    add_input(run, "SCENE", scenes);
    add_run_options(run, options, "by default the scene's duration, or else 600");
    Group{run, "Run"}
        .add("--seconds", "S", "How long to simulate, in place of --steps",
             [&](const Value& v) { options.seconds = v.number(0, 1e9); })
        ->excludes("--steps");

    CLI::App& view = add_command(program, options, Command::view, "view", "Open a scene or a model in a window",
                                 "Example: spall view barn");
    add_input(view, "SCENE", scenes + "; or a model");
    const Group window{view, "Window"};
    add_backend_option(window, options);
    window.add("--frames", "N", "Close after this many frames",
               [&](const Value& v) { options.frames = v.count(1, INT32_MAX); });
    add_picture_options(view, options.media, "the last frame as the window closes");
    add_load_view_option(view, options.media);
    add_model_options(view, options, "chosen as for smash");
    add_cutting_options(view, options);
}

/// CLI11 would only list what it did not expect; this suggests what was meant.
void refuse_extras(const CLI::App& command, std::string_view hint) {
    for (const std::string& extra : command.remaining()) {
        if (extra == "--") continue;
        std::vector<std::string> known;
        for (const CLI::Option* option : command.get_options()) {
            for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
        }
        const std::vector<std::string_view> names(known.begin(), known.end());
        if (extra.starts_with('-')) refuse(unknown_name("option", extra.substr(0, extra.find('=')), names));
        refuse("unexpected argument ", in_quotes(extra), hint);
    }
}

} // namespace

Options parse_command_line(int argc, const char* const* argv) {
    Options options;
    std::vector<std::string> inputs;
    CLI::App program("Spall breaks models and structures by their true loads.", "spall");
    program.set_version_flag("--version", "spall " SPALL_VERSION);
    program.footer("`spall COMMAND --help` lists a command's options. The exit status is 0 on success, 2 for bad input "
                   "and 1 otherwise.");
    program.require_subcommand(0, 1)->allow_extras();
    add_commands(program, options, inputs);
#ifdef _WIN32
    // Windows gives `main` its arguments in a code page that cannot spell every file's name.
    argv = program.ensure_utf8(const_cast<char**>(argv));
#endif
    try {
        program.parse(argc, argv);
    } catch (const CLI::Success& request) {
        program.exit(request);
        return {};
    } catch (const CLI::ParseError& fault) {
        refuse(fault.what(), " (see `spall --help`)");
    }

    if (options.command == Command::none) {
        static constexpr auto commands = std::to_array<std::string_view>({"smash", "fracture", "run", "view"});
        if (argc < 2) refuse("give a command: ", listed(commands), " (see `spall --help`)");
        refuse(unknown_name("command", argv[1], commands));
    }
    const CLI::App& command = *program.get_subcommands().at(0);
    const std::string hint = concat(" (see `spall ", command.get_name(), " --help`)");
    refuse_extras(command, hint);
    refuse_extras(program, hint);
    if (inputs.empty() && options.command != Command::view)
        refuse("give a ", options.command == Command::run ? "scene" : "model", hint);
    if (options.command == Command::fracture && options.output.empty()) refuse("give the output with -o", hint);
    for (const std::string& input : inputs) options.inputs.push_back(Value{command.get_name(), input}.path());
    for (const CLI::Option* option : command.get_options()) {
        if (option->count() > 0 && option->nonpositional()) options.given.insert("--" + option->get_lnames().at(0));
    }
    return options;
}

} // namespace spall::app
